package transport

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// arrivals sends text from one end of a pipe to the other, and lists the pieces with their times.
func arrivals(from, to net.Conn, text string) (pieces []string) {
	began := time.Now()
	go func() {
		_, _ = io.WriteString(from, text)
		_ = from.Close()
	}()
	for buffer := make([]byte, 100); ; {
		n, err := to.Read(buffer)
		if err != nil {
			return pieces
		}
		pieces = append(pieces, fmt.Sprint(string(buffer[:n]), "@", time.Since(began)))
	}
}

func TestImpairmentsActOnBytesInBothDirections(t *testing.T) {
	for want, how := range map[string]Impairment{
		"abcd@10ms efgh@20ms ij@25ms": {Bandwidth: 400},
		"a@0s bcdefghij@1s":           {Pause: time.Second},
		"abcdefghi@0s j@1s":           {Share: 0.999, Pause: time.Second},
		"abcde@0s":                    {Share: 0.5, Cut: true},
	} {
		for d := range directions {
			synctest.Test(t, func(t *testing.T) {
				var shaper Shaper
				from, to := net.Pipe()
				if shaper.impair(&how, d); d == inward {
					to = shaper.Wrap(to)
				} else {
					from = shaper.Wrap(from)
				}
				if got := strings.Join(arrivals(from, to, "abcdefghij"), " "); got != want {
					t.Errorf("%+v in direction %d: got %s, want %s", how, d, got, want)
				}
			})
		}
	}
}

func TestAnImpairmentThatHasEndedDoesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shaper Shaper
		shaper.Impair(Impairment{Bandwidth: 1})()
		shaper.Impair(Impairment{Cut: true})()
		from, to := net.Pipe()
		if got := arrivals(from, shaper.Wrap(to), "abc"); fmt.Sprint(got) != "[abc@0s]" {
			t.Error(got)
		}
	})
}

func TestTearsThatWaitTogetherAllHappen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shaper Shaper
		shaper.Impair(Impairment{Pause: time.Second})
		shaper.Impair(Impairment{Share: 0.5, Pause: time.Second})
		from, to := net.Pipe()
		if got := arrivals(from, shaper.Wrap(to), "abcde"); fmt.Sprint(got) != "[a@0s bc@1s de@2s]" {
			t.Error(got)
		}
	})
}

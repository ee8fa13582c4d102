package capture

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/gcc/runtimes"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// It is bench/testdata/played.c under licm,all=true, loop-checks and stats, with --bisect 9.
const stored = "testdata/v1.capture"

// Every release must pass this with the file as it is. e2e plays another.
func TestVersion1Opens(t *testing.T) {
	c, err := Open(stored, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	if h := c.Header; !slices.Equal(names(h.Steps), []string{"licm", "loop-checks", "stats"}) || h.Passes()[0].Options["all"] != "true" || *h.Narrow().Bisect != 9 {
		t.Errorf("the header is %v", h)
	}
	unit, err := c.Unit(0)
	if err != nil {
		t.Fatal(err)
	}
	patched := slices.IndexFunc(unit.Outcomes, func(o *link.Outcome) bool { return len(o.Patch) > 0 && len(o.Runtime) > 0 })
	if string(unit.Hello.Replay.Path) != "played.c" || len(unit.Exchanges) == 0 || patched < 0 || unit.Verdict.Results[0].Counters["functions"] != 1 {
		t.Errorf("the unit is %v", unit)
	}
	runtime, err := runtimes.Restore(unit.Hello.Replay.Runtimes[0])
	if err != nil || runtime.Check(runtime.Symbols[:1], nil) != nil || runtime.Check([]string{"absent"}, nil) == nil {
		t.Errorf("the runtime does not know what it defines: %v", err)
	}
}

func refusal(t *testing.T, contents []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "capture")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Open(path, filepath.Dir(path))
	if err == nil {
		_ = c.Close()
		return "nothing"
	}
	return err.Error()
}

// packed returns a file with a good checksum.
func packed(records ...*Record) []byte {
	file := bytes.NewBufferString("gimbal capture 1\n")
	w := &Writer{zipped: gzip.NewWriter(file)}
	for _, record := range records {
		w.write(record)
	}
	_ = w.zipped.Close()
	return file.Bytes()
}

func TestABadFileIsRefusedWithTheReason(t *testing.T) {
	good, err := os.ReadFile(stored)
	if err != nil {
		t.Fatal(err)
	}
	header := &Record{Record: &Record_Header{&Header{}}}
	finish := &link.ToEngine{Message: &link.ToEngine_Finish{Finish: &link.Finish{}}}
	unit := func(runtimes []uint32, frames ...*Frame) *Record {
		return &Record{Record: &Record_Unit{&Unit{Hello: &link.Hello{}, Verdict: &link.Verdict{}, Runtimes: runtimes, Frames: frames}}}
	}
	for _, c := range []struct {
		want     string
		contents []byte
	}{
		{"it is empty", nil},
		{"not a capture", []byte("int main;\n")},
		{"not a capture", make([]byte, 1e5)},
		{"of version 2", bytes.Replace(good, []byte("capture 1"), []byte("capture 2"), 1)},
		{"damaged", append(slices.Clone(good), "something after the end"...)},
		{"holds no unit", packed(header)},
		{"its one header", packed(unit(nil, &Frame{Message: finish}))},
		{"incomplete", packed(header, unit(nil))},
		{"incomplete", packed(header, unit(nil, &Frame{Message: finish, Outcomes: 1}))},
		{"incomplete", packed(header, unit([]uint32{0}, &Frame{Message: finish}))},
		{"nothing", packed(header, &Record{}, unit(nil, &Frame{Message: finish}))},
	} {
		if got := refusal(t, c.contents); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	for i := 1; i < len(good); i += 1 + i/8 {
		if got := refusal(t, good[:i]); !strings.Contains(got, "truncated") {
			t.Errorf("cut at %d: %s", i, got)
		}
		changed := slices.Clone(good)
		changed[i] ^= 0x10
		const dataStart = len("gimbal capture 1\n") + 10 // gzip's own header has bytes that mean nothing
		if got := refusal(t, changed); i >= dataStart && !strings.Contains(got, "damaged") && !strings.Contains(got, "truncated") {
			t.Errorf("changed at %d: %s", i, got)
		}
	}
}

func TestFitComparesInputsByTheirContents(t *testing.T) {
	planOf := func(path, contents string, more ...*wire.OptionInfo) *plan.Plan {
		step := &plan.Step{
			Info:    &wire.PassInfo{Name: "p", Options: append(more, &wire.OptionInfo{Name: "rules", Type: wire.OptionInfo_INPUT})},
			Options: map[string]string{"rules": path}, Inputs: map[string][]byte{},
		}
		for _, option := range more {
			step.Options[option.Name] = option.DefaultValue
		}
		if path != "" {
			step.Inputs["rules"] = []byte(contents)
		}
		p := &plan.Plan{}
		if err := p.Add(step, "early"); err != nil {
			t.Fatal(err)
		}
		return p
	}
	with, without := planOf("a", "x"), planOf("", "")
	for i, c := range []struct {
		was, is *plan.Plan
		fits    bool
	}{
		{with, planOf("moved", "x"), true},
		{with, planOf("a", "x", &wire.OptionInfo{Name: "new", DefaultValue: "1"}), true},
		{with, planOf("a", "y"), false},
		{with, without, false},
		{without, with, false},
	} {
		if err := NewHeader(config.Settings{}, c.was, "").Fit(c.is); (err == nil) != c.fits {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

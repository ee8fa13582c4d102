package machines

// The test binary doubles as a pass server, and as a client that has no certificate.

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(host.SocketVariable) != "" || slices.Contains(os.Args, "listen"):
		pass.Serve(subtract())
	case slices.Contains(os.Args, "anonymous"):
		fmt.Fprintln(os.Stderr, describeAnonymously(os.Args[2]))
	default:
		_ = flag.Set("test.parallel", "8") // these tests mostly wait for timeouts
		m.Run()
	}
}

func describeAnonymously(address string) error {
	text, err := os.ReadFile("ours.pem")
	authority := x509.NewCertPool()
	authority.AppendCertsFromPEM(text)
	client, dialErr := grpc.NewClient(address, grpc.WithNoProxy(), grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{RootCAs: authority})))
	if err = errors.Join(err, dialErr); err == nil {
		_, err = wire.NewPassServiceClient(client).Describe(context.Background(), &wire.DescribeRequest{})
	}
	return err
}

// subtract turns additions into subtractions, so an object shows whether it ran.
// It lists its functions in the file $SEEN_FILE. With $HOLD it stops in its second
// function, between two named pipes, so that a test can disrupt it in mid-build.
func subtract() *pass.Pass {
	var seen atomic.Int32
	hold := sync.OnceFunc(func() {
		_ = os.WriteFile("holding", nil, 0)
		_, _ = os.ReadFile("release")
	})
	unused := pass.String("unused", "", "changes only the digest")
	return &pass.Pass{Name: "subtract", Options: []pass.Option{unused}, Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if seenFile, err := os.OpenFile(os.Getenv("SEEN_FILE"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666); err == nil {
			_, _ = fmt.Fprintln(seenFile, fn.Name())
			_ = seenFile.Close()
		}
		if os.Getenv("HOLD") != "" && seen.Add(1) > 1 {
			hold()
		}
		switch fn.Name() {
		case "hangs":
			<-make(chan struct{})
		case "exits":
			os.Exit(3)
		}
		for add := range fn.InstrsOf(ir.Add) {
			e.Replace(add, e.Before(add).Sub(add.Arg(0), add.Arg(1)))
		}
		return nil
	}}
}

const units = 6

// A project is a small build, on a network of its own.
type project struct {
	*testenv.Dir
	*machine
	t              *testing.T
	gimbal, server string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{Dir: testenv.NewDir(t, nil), t: t, gimbal: testenv.Binary(t), server: testenv.Self(t)}
	p.machine = newHub(t, p.Dir)
	p.Write("Makefile", "CC = "+filepath.Base(testenv.GCC(t).CC)+"\nCFLAGS = -fchecking\nall: $(patsubst %.c,%.o,$(wildcard u*.c))\n")
	for i := range units {
		p.Write(fmt.Sprintf("u%d.c", i), strings.ReplaceAll(`int system(const char *);
int addN(int a, int b) { return a + b; }
int pickN(int a) { switch (a) { case 1: return 7; case 5: return addN(a, N); case 9: return system("N"); } return a + 1; }
`, "N", fmt.Sprint(i)))
	}
	if err := errors.Join(syscall.Mkfifo(p.Join("holding"), 0o600), syscall.Mkfifo(p.Join("release"), 0o600)); err != nil {
		t.Fatal(err)
	}
	p.certify("ours")
	return p
}

// words splits a command, in which "gimbal" and "SERVER" stand for their paths, and ~ for a space.
func (p *project) words(command string, more ...string) []string {
	words := strings.Fields(command)
	for i, word := range words {
		if words[i] = strings.NewReplacer("SERVER", p.server, "~", " ").Replace(word); word == "gimbal" {
			words[i] = p.gimbal
		}
	}
	return append(words, more...)
}

// do runs a command on the hub.
func (p *project) do(command string) testenv.Result {
	p.t.Helper()
	return p.run(p.words(command)...)
}

// listen starts a shared server, and returns it with its address.
func (p *project) listen(on *machine, command string) (*daemon, string) {
	p.t.Helper()
	d := on.start(p.words(command)...)
	return d, strings.TrimSuffix(strings.Fields(d.await("listening at"))[3], ",")
}

// awaitHold returns once a server with $HOLD has stopped in a function.
func (p *project) awaitHold() { p.t.Helper(); p.Run("timeout", "300", "cat", "holding").OK() }

// local returns the objects of a build with all of its passes on one machine.
func (p *project) local(passes string) map[string]string {
	p.t.Helper()
	p.do("gimbal run " + passes + " -- make -j2").OK()
	objects := p.Take("*.o")
	if len(objects) != units {
		p.t.Fatalf("the local build made %d objects", len(objects))
	}
	return objects
}

func (p *project) made(want map[string]string) {
	p.t.Helper()
	if got := p.Take("*.o"); !maps.Equal(got, want) {
		p.t.Errorf("the objects %v are not the local build's", slices.Sorted(maps.Keys(got)))
	}
}

// seenBy counts the functions that a server has seen since the last call.
func (p *project) seenBy(name string) int { return strings.Count(p.Take(name)[name], "\n") }

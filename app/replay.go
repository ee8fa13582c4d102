package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/cache/gopass"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/transport"
)

// saveFailure saves a snapshot, and returns a line for the compiler's error.
func (p *passSet) saveFailure(step *plan.Step, snapshot replay.Snapshot) string {
	command := toolchain.Word(nameOf(p.options.Self)) + " replay "
	if pass := p.given[step.Index]; pass.IsPath() && !strings.HasPrefix(pass.Source, "pin:") {
		path, _ := filepath.Abs(pass.Source) // it has been opened by that
		command += "--pass " + toolchain.Word(path) + " "
	} else if _, err := Builtin(pass.Source); err != nil {
		return ""
	}
	snapshot.Inputs = step.UnitInputs
	path, err := cache.Snapshots.Writable()
	if err == nil {
		path, err = snapshot.Save(path)
	}
	if err != nil {
		return "\ngimbal: cannot save the function for a replay: " + err.Error()
	}
	return "\n" + replay.Advice + command + toolchain.Word(path)
}

// nameOf returns the shortest command that runs gimbal's executable.
func nameOf(self string) string {
	found, _ := exec.LookPath("gimbal")
	if path, err := filepath.EvalSymlinks(found); err == nil && path == self {
		return "gimbal"
	}
	return self
}

// serverAt returns the server that a path stands for: a directory is a Go
// package, which is built first.
func serverAt(ctx context.Context, path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, nil
	}
	return gopass.Build(ctx, path)
}

// Replay runs a built-in pass or a server on a snapshot. What a server prints goes to log.
func Replay(ctx context.Context, snapshot *replay.Snapshot, pass config.Pass, out io.Writer, log *slog.Logger) error {
	if pass.IsPath() {
		return replayInServer(ctx, snapshot, pass, out, log)
	}
	builtin, err := Builtin(pass.Source)
	if err != nil {
		return fmt.Errorf("%w; name a pass of your own with --pass ./PATH", err)
	}
	return snapshot.Run(out, builtin.Info, pass.Options, func(unit *ir.Unit, call host.Call) (*wire.Reply, error) {
		done := make(chan *wire.Reply, 1)
		go func() { done <- host.Run(ctx, builtin, unit, call) }()
		select {
		case reply := <-done:
			return reply, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	})
}

func replayInServer(ctx context.Context, snapshot *replay.Snapshot, pass config.Pass, out io.Writer, log *slog.Logger) error {
	path, err := serverAt(ctx, pass.Source)
	if err != nil {
		return err
	}
	private, err := newDirectory()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(string(private)) }()
	var running sync.WaitGroup
	server, err := transport.StartPassServer([]string{path}, filepath.Join(string(private), "server"), 0, log, running.Go)
	if err != nil {
		return err
	}
	defer func() {
		server.Process().Kill()
		running.Wait()
		server.Process().Close()
	}()
	if err := server.Greet(ctx); err != nil {
		return fmt.Errorf("the server %s cannot start: %w", pass.Source, err)
	}
	i, err := snapshot.Find(server.Passes)
	if err != nil {
		return err
	}
	info := server.Passes[i]
	return snapshot.Run(out, info, pass.Options, func(_ *ir.Unit, call host.Call) (*wire.Reply, error) {
		reply, err := request(ctx, server, info.Name, snapshot.Tables, call)
		if err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if errors.Is(err, transport.ErrLost) {
			return nil, errors.New("its server crashed or hung up")
		}
		return reply, err
	})
}

func request(ctx context.Context, server *transport.PassServer, name string, tables [][]byte, call host.Call) (*wire.Reply, error) {
	stream, err := server.Open(ctx, ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	stream.Send(transport.NewHeading(name, call.Options, call.Inputs), tables, call.Function, "")
	return stream.Result(func(query *wire.Query) ([]byte, error) {
		answers, err := call.Ask(query)
		if err != nil {
			return nil, err
		}
		return answers.MarshalVT()
	})
}

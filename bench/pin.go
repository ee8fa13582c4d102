package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/app/resident"
	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
)

// PIN names a server of openEuler's PIN framework to measure with.
type PIN struct {
	Server string // PATH[,key=value]...
	Client string // the original libpin_gcc_client.so, to compare with
	Marker string // what the server's pass prints each time that it runs
}

const (
	pinWrapped  = "gimbal run --pass pin:"
	pinDropIn   = "gimbal's libpin_gcc_client.so"
	pinOriginal = "original libpin_gcc_client.so"

	// Without this the original waits 5 s a unit for gRPC's backup poller.
	quickPolling = "GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS=10"
)

// absolute returns Server with a path that holds in any directory.
func (p PIN) absolute() (string, error) {
	if p.Server == "" {
		return "", errors.New("--pin-client and --pin-says need --pin-server")
	}
	path, _, _ := strings.Cut(p.Server, ",")
	whole, err := filepath.Abs(path)
	return whole + p.Server[len(path):], err
}

// A pinClient is the environment in which the benchmark's compiler loads one
// libpin_gcc_client.so.
type pinClient struct {
	name    string
	env     []string
	runtime string // the directory of its engine; empty for the original
}

// clients returns gimbal's client, then the original if there is one.
func (p PIN) clients(ctx context.Context, h *harness) ([]pinClient, error) {
	server, err := p.absolute()
	if err != nil {
		return nil, err
	}
	arguments := strings.Split(pinconfig.ServerKey+"="+server, ",")
	flag, err := exec.CommandContext(ctx, "sh", "-c", `flag=$("$0" flags --pin --config /dev/null --cc "$1") && eval "printf %s $flag"`, h.Gimbal, h.CC).Output()
	if failed, is := errors.AsType[*exec.ExitError](err); is {
		return nil, errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	if err != nil {
		return nil, err
	}
	env, err := loadPlugin(ctx, h, strings.TrimPrefix(string(flag), "-fplugin="), arguments)
	if err != nil {
		return nil, err
	}
	clients := []pinClient{{pinDropIn, append(env, "GIMBAL_RUNTIME_DIR="+h.path("run")), h.path("run")}}
	if p.Client == "" {
		return clients, nil
	}
	original, err := filepath.Abs(p.Client)
	if err == nil {
		env, err = loadPlugin(ctx, h, original, arguments)
	}
	return append(clients, pinClient{name: pinOriginal, env: append(env, quickPolling)}), err
}

func (p PIN) variants(ctx context.Context, h *harness) ([]variant, error) {
	clients, err := p.clients(ctx, h)
	if err != nil {
		return nil, err
	}
	server, _ := p.absolute()
	var wrapped time.Duration // of the last build under `gimbal run`, which precedes the other clients' builds
	variants := []variant{{pinWrapped, func(ctx context.Context, build workload.Build) (usage, int, error) {
		build.Marker = p.Marker
		used, reports, err := h.underGimbal(ctx, build, []string{"--pass", "pin:" + server})
		used.Units, wrapped = reports.report.Units, used.Wall
		return used, reports.report.Functions, err
	}}}
	for _, client := range clients {
		variants = append(variants, variant{client.name, func(ctx context.Context, build workload.Build) (usage, int, error) {
			build.Marker = p.Marker
			ctx, cancel := withHangTimeout(ctx, wrapped)
			defer cancel()
			used, err := measure(ctx, build, client.env)
			functions, stopErr := client.stopEngine(&used)
			return used, functions, errors.Join(err, stopErr)
		}})
	}
	return variants, nil
}

// withHangTimeout limits a build by the time that it took under gimbal. The original
// client has no deadline, and with many jobs some units wait for ever.
func withHangTimeout(ctx context.Context, took time.Duration) (context.Context, context.CancelFunc) {
	limit := (10*took + 10*time.Second).Round(time.Second)
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w, and was ended after %v; try fewer jobs", errHung, limit))
}

// stopEngine ends the engine that the client has started for the benchmark, so that
// each build pays for a start. It is not a child of the build, so what it and
// its servers have used is added here.
func (c pinClient) stopEngine(used *usage) (functions int, err error) {
	if c.runtime == "" {
		return 0, nil
	}
	all, err := resident.AskAll(c.runtime)
	if errors.Is(err, resident.ErrNoEngine) || errors.Is(err, os.ErrNotExist) {
		return 0, nil
	}
	for _, status := range all {
		for _, engine := range status.Engines {
			functions += engine.Report.Functions
			used.Units += engine.Report.Units
		}
		err = errors.Join(err, addUsage(used, status.PID), terminate(status.PID))
	}
	return functions, err
}

func addUsage(used *usage, pid int) error {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return err
	}
	stat, statErr := process.Stat()
	status, err := process.NewStatus()
	const tick = 10 * time.Millisecond // of /proc, on every Linux
	used.CPU += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
	used.EngineRSS = int64(status.VmHWM)
	return errors.Join(statErr, err)
}

// terminate waits for the process to end.
func terminate(pid int) error {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(process) }()
	if err := unix.PidfdSendSignal(process, unix.SIGTERM, nil, 0); err != nil {
		return err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, -1)
	}
	return err
}

// pinSections compares what each PIN client adds to the build, if there are any.
func (r buildResult) pinSections() []section {
	first := slices.IndexFunc(r.Variants, func(c variantResult) bool { return c.Name == pinWrapped })
	if first < 0 {
		return nil
	}
	added := func(c variantResult, value func(usage) time.Duration) time.Duration {
		var each []time.Duration
		for round, run := range c.Runs {
			each = append(each, value(run)-value(r.Variants[0].Runs[round]))
		}
		return percentile(each, 50)
	}
	wall, cpu := func(u usage) time.Duration { return u.Wall }, func(u usage) time.Duration { return u.CPU }
	var original variantResult
	if last := r.Variants[len(r.Variants)-1]; last.Name == pinOriginal {
		original = last
	}
	s := section{
		Title:  "PIN clients on " + r.Workload,
		Note:   "Medians of what each adds to plain GCC's time in the same round. The counts are over all rounds.",
		Header: []string{"", "added wall", "to original", "added CPU", "to original", "units", "--pin-says count"},
	}
	for _, c := range r.Variants[first:] {
		units, marks := 0, 0
		for round, run := range c.Runs {
			// The original counts nothing, and builds the same units.
			units += cmp.Or(run.Units, r.Variants[first].Runs[round].Units)
			marks += run.Marks
		}
		s.add(c.Name, added(c, wall), times(added(c, wall), added(original, wall)),
			added(c, cpu), times(added(c, cpu), added(original, cpu)), units, optional(marks))
	}
	return []section{s}
}

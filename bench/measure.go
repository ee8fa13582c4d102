package bench

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/proc"
)

// usage is what one run of a command cost, all its processes together.
type usage struct {
	Wall         time.Duration `json:"wall_ns"`
	CPU          time.Duration `json:"cpu_ns"`
	Instructions uint64        `json:"instructions,omitempty"` // in user space, where perf events work
	PeakRSS      int64         `json:"peak_rss"`               // of the largest process
	EngineRSS    int64         `json:"engine_rss,omitempty"`
	EngineCPU    time.Duration `json:"engine_cpu_ns,omitempty"`
	Links        int           `json:"links,omitempty"`
	LinkCPU      time.Duration `json:"link_cpu_ns,omitempty"` // of gimbal's helper in those, without the linker's
	Units        int           `json:"units,omitempty"`
	Marks        int           `json:"marks,omitempty"` // how often the build printed its Marker
	Share        *share        `json:"share,omitempty"`
	leaked       int           // processes that outlived the command
}

func wallTime(u usage) time.Duration { return u.Wall }
func cpuTime(u usage) time.Duration  { return u.CPU }

// measure cleans a build and runs it, with env added to its environment.
func measure(ctx context.Context, b workload.Build, env []string) (usage, error) {
	if len(b.Clean) > 0 {
		if _, err := runCommand(ctx, b.Dir, b.Clean, nil, ""); err != nil {
			return usage{}, err
		}
	}
	return runCommand(ctx, b.Dir, b.Command, env, b.Marker)
}

func runCommand(ctx context.Context, dir string, args, env []string, marker string) (usage, error) {
	// A file, since a pipe would wake this process for each line.
	output, err := os.CreateTemp("", "gimbal-bench")
	if err != nil {
		return usage{}, err
	}
	defer func() { _ = output.Close() }()
	if err := os.Remove(output.Name()); err != nil {
		return usage{}, err
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.Env = slices.Concat(os.Environ(), []string{"CCACHE_DISABLE=1", "MAKEFLAGS="}, env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second

	var used usage
	used.Instructions = countEvents(unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS, func() {
		start := time.Now()
		err = cmd.Run()
		used.Wall = time.Since(start)
	})
	if state := cmd.ProcessState; state != nil {
		used.CPU = state.UserTime() + state.SystemTime()
		used.PeakRSS = state.SysUsage().(*syscall.Rusage).Maxrss << 10
		used.leaked = endSession(cmd.Process.Pid)
	}
	if ctx.Err() != nil {
		return used, context.Cause(ctx)
	}
	if err != nil {
		return used, fmt.Errorf("%s: %w\n%s", cmd, err, tail(output))
	}
	if marker != "" {
		text, err := io.ReadAll(io.NewSectionReader(output, 0, math.MaxInt64))
		used.Marks = bytes.Count(text, []byte(marker))
		return used, err
	}
	return used, nil
}

// endSession kills what a command left running, and returns how many there were.
func endSession(leader int) int {
	left, _ := proc.InSession(leader)
	for _, p := range left {
		_ = syscall.Kill(p.PID, syscall.SIGKILL)
	}
	return len(left)
}

func tail(f *os.File) []byte {
	const size = 2 << 10
	end, _ := f.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(f, max(0, end-size), size))
	return text
}

// countEvents counts a perf event in the programs that run starts, and all that
// they start. It returns 0 where the kernel or the processor doesn't allow it.
func countEvents(kind uint32, event uint64, run func()) uint64 {
	// Children inherit the counter from this thread, and it starts at their exec.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attr := unix.PerfEventAttr{
		Type: kind, Config: event, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})),
		Bits: unix.PerfBitDisabled | unix.PerfBitInherit | unix.PerfBitEnableOnExec | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
	}
	counter, err := unix.PerfEventOpen(&attr, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	run()
	if err != nil {
		return 0
	}
	defer func() { _ = unix.Close(counter) }()
	var count [8]byte
	_, _ = unix.Read(counter, count[:])
	return binary.NativeEndian.Uint64(count[:])
}

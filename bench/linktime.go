package bench

// The CPU time of gimbal's helper in a build's links. From outside it cannot be
// told from the linker's, so the helper is replaced by one that times itself.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/account/linker"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// TimedLinkCommand is the argument of `gimbal bench` that has it call [TimedLink].
const TimedLinkCommand = "__timed-link"

// A line of the log adds to the number of links, and to their nanoseconds.
const linkLogLine = "%d %d\n"

// TimedLink does the work of [gcc.LinkCommand], and adds its own CPU time to the file log.
func TimedLink(log string, args []string) (status int, err error) {
	link, err := gcc.InterceptLink(args)
	if err != nil {
		return 0, err
	}
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	// The scripts before this were the same process.
	// That much is noted now, since Run does not return from a link that leaves no trace.
	before := host.CPUTime()
	if _, err := fmt.Fprintf(file, linkLogLine, 1, before); err != nil {
		return 0, err
	}
	status, err = linker.Run(link)
	_, unlogged := fmt.Fprintf(file, linkLogLine, 0, host.CPUTime()-before)
	return status, errors.Join(err, unlogged)
}

// withTimedLinks adds Links and LinkCPU to what a variant under gimbal measures.
func withTimedLinks(h *harness, v variant) (variant, error) {
	self, log := h.path("timed-gimbal"), h.path("links")
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = %[1]s ] && shift && exec %[2]s bench %[3]s %[4]s \"$@\"\nexec %[2]s \"$@\"\n",
		gcc.LinkCommand, toolchain.Quote(h.Gimbal), TimedLinkCommand, toolchain.Quote(log))
	return variant{v.name, func(ctx context.Context, build workload.Build) (usage, int, error) {
		if err := os.WriteFile(log, nil, 0o600); err != nil {
			return usage{}, 0, err
		}
		build.Command = slices.Concat([]string{"env", "GIMBAL_SELF=" + self}, build.Command)
		used, functions, err := v.run(ctx, build)
		if err == nil {
			err = readPairs(log, func(links, cpu int64) {
				used.Links, used.LinkCPU = used.Links+int(links), used.LinkCPU+time.Duration(cpu)
			})
		}
		return used, functions, err
	}}, os.WriteFile(self, []byte(script), 0o755)
}

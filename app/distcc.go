package app

import (
	"errors"
	"fmt"
	"io"

	"github.com/gimbal-gcc/gimbal/gcc"
)

// checkDistcc refuses what would be wrong if some units went to other engines.
func (e *Engine) checkDistcc() error {
	switch {
	case e.options.Distcc == gcc.DistccLocal:
		return nil
	case e.passes.sumsUp():
		return errors.New("a pass sums over the whole build, which no engine sees with distcc's workers; --pass grpc:// keeps every unit in one engine")
	case e.passes.digestIncomplete:
		return errors.New("a pass is a script that gives no digest of its code, so distcc's workers could differ unnoticed")
	case len(e.options.Settings.Trees) > 0 || e.options.Settings.Strict:
		return errors.New("--distcc cannot go with --tree or --strict, since the workers keep no records here; --pass grpc:// keeps every unit in one engine")
	case e.findingPolicy.IsSet():
		return errors.New("--distcc cannot go with --baseline or --severity, since the workers would not follow them; --pass grpc:// keeps every unit in one engine")
	case e.options.Distcc == gcc.DistccClient && e.NeedsEveryUnit():
		return errors.New("--distcc cannot go with --report, --sarif, --html, --fix, --bisect, --fault, --twice or --capture, which would miss the workers' units; " +
			"--pass grpc:// keeps every unit in one engine")
	}
	return nil
}

// noteDistcc tells the user what distcc has meant for the build. No pass was
// skipped either way, so these are not warnings.
func (e *Engine) noteDistcc(hooks *gcc.Hooks, stderr io.Writer) {
	say := func(text string) {
		if stderr != nil {
			_, _ = fmt.Fprintln(stderr, "gimbal:", text)
		}
	}
	sent, kept := hooks.Distcc()
	if sent {
		e.tally.Delegated()
		e.build.Delegated = true
		say("the counts below leave out the units that distcc's workers compiled")
	}
	switch {
	case kept && e.options.Distcc == gcc.DistccClient:
		say("distcc was kept on this machine for some units: to reach the workers, call distcc by that name, with a GCC that is in PATH")
	case kept:
		say("distcc was kept on this machine, since plain workers would run no pass; see 'gimbal worker --help'")
	}
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/host"
	"github.com/gimbal-gcc/gimbal/internal/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

func dumpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dump [flags] -- COMMAND...",
		Short:   "Print each function of a build as passes see it",
		Long:    "Print each function of a build as passes see it, after any --pass at that position.",
		Example: "  gimbal dump -- gcc -c x.c\n  gimbal dump --pass lower-switch -- gcc -c x.c",
	}
	takesBuild(command)
	at := command.Flags().String("at", "early", "the `POSITION` to print: early, late, before:NAME[#n] or after:NAME[#n]")
	s := newSession(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := s.load(); err != nil {
			return err
		}
		var d dump
		pass := &host.Pass{Info: &wire.PassInfo{Name: "dump"}, Run: d.add}
		s.options.EveryUnit = true
		s.options.Settings.Passes = append(s.options.Settings.Passes, config.Pass{At: *at, Local: pass})
		err := s.build(args, false)
		if printErr := d.print(); printErr != nil {
			return fmt.Errorf("cannot print the dump: %w", printErr)
		}
		return err
	}
	return command
}

// A dump gathers functions as workers come to them, to print them in an order
// that does not depend on that.
type dump struct {
	mu        sync.Mutex
	functions []dumped
}

type dumped struct {
	pos  ir.Pos
	text string
}

func (d *dump) add(_ context.Context, fn *ir.Func, _ host.Call, _ *wire.Reply) error {
	function := dumped{fn.Pos(), fn.String()}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.functions = append(d.functions, function)
	return nil
}

func (d *dump) print() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	slices.SortFunc(d.functions, func(a, b dumped) int {
		return cmp.Or(cmp.Compare(a.pos.File, b.pos.File), cmp.Compare(a.pos.Line, b.pos.Line), cmp.Compare(a.text, b.text))
	})
	for i, function := range d.functions {
		if _, err := fmt.Fprintln(os.Stdout, strings.Repeat("\n", min(i, 1))+strings.TrimRight(function.text, "\n")); err != nil {
			return err
		}
	}
	return nil
}

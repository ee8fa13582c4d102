package app

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// dialectKey is the one option of a pin: pass that is gimbal's own.
const dialectKey = "dialect"

// addPin plans a PIN server. None is started until a compiler comes.
func (p *passSet) addPin(pass config.Pass, server string) error {
	var chosen *filter.Filter
	if pass.PIN == nil { // or the arguments are a compiler's, which are all for the server
		var err error
		if chosen, err = p.takeFilter(&pass, nil); err != nil {
			return err
		}
	}
	settings, err := pinSettings(pass, server)
	if err != nil {
		return err
	}
	sums, err := settings.Verify()
	if err != nil {
		return err
	}
	program := &pin.Program{Path: settings.Server, LogLevel: int(settings.LogLevel), Args: maps.Clone(settings.Forwarded)}
	if name := program.Args[dialectKey]; name != "" {
		program.Dialect, err = pin.ParseDialect(name)
	} else {
		program.Dialect, err = pin.DetectDialect(program.Path)
	}
	if err != nil {
		return err
	}
	delete(program.Args, dialectKey)
	added := &session.Pass{Config: settings, Program: program, Follows: len(p.plan.Positions)}
	paths := []string{settings.Server}
	for _, sum := range sums {
		paths = append(paths, sum.Path)
	}
	for _, path := range paths {
		file, err := p.file(path)
		if err != nil {
			return err
		}
		added.Files = append(added.Files, file)
		_, _ = fmt.Fprintf(p.digest, "%x ", file.Sum)
	}
	_, _ = fmt.Fprintf(p.digest, "pin %d %q\n", settings.LogLevel, settings.Forwarded)
	added.Step = p.plan.AddPin("pin:" + filepath.Base(settings.Server))
	added.Step.Filter = chosen
	p.pins = append(p.pins, added)
	p.place(pass, nil, nil)
	return nil
}

func pinSettings(pass config.Pass, server string) (*pinconfig.Config, error) {
	if pass.PIN != nil {
		return pass.PIN, nil
	}
	if pass.At != "" {
		return nil, fmt.Errorf("%s cannot be given at=, since a PIN server places its own passes", pass.Source)
	}
	args := map[string]string{}
	maps.Copy(args, pass.Options)
	if server != "" {
		args[pinconfig.ServerKey] = server
	}
	settings, err := pinconfig.Load(pinconfig.Request{Args: args})
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings {
		fmt.Fprintln(os.Stderr, "gimbal: warning:", warning)
	}
	return settings, nil
}

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/passes"
)

// ServeCommand is the argument that has Options.Self serve Builtins.
const ServeCommand = "__serve"

// Builtins returns the passes that come with gimbal.
func Builtins() []host.Pass {
	var all []host.Pass
	// None keeps any IR. They do not say so themselves, since a user's pass may start as a copy of one.
	memory := new(sync.Pool)
	for _, pass := range passes.All() {
		hosted := pass.Host()
		hosted.Memory = memory
		all = append(all, hosted)
	}
	return all
}

// Builtin finds one of them.
func Builtin(name string) (host.Pass, error) {
	var names []string
	for _, pass := range Builtins() {
		if pass.Info.Name == name {
			return pass, nil
		}
		names = append(names, pass.Info.Name)
	}
	if _, err := os.Stat(name); err == nil {
		return host.Pass{}, fmt.Errorf("unknown pass %q; to run the file of that name, write ./%s", name, name)
	}
	return host.Pass{}, fmt.Errorf("unknown pass %q%s", name, suggest.Hint(name, names))
}

// A passSet is the user's passes: their plan, and where each of its steps runs.
type passSet struct {
	options Options
	servers actors.Servers

	plan             plan.Plan
	runners          []runner.Runner // for each step; nil for a PIN server's
	controls         []runner.Runner // likewise, and where --twice runs them again
	given            []config.Pass   // for each step
	pins             []*session.Pass
	owned            []*actors.Server
	files            map[string]*checksum.File
	inputs           map[string][]byte  // by path
	sources          map[string]*source // by executable, or by addresses
	digest           *xxhash.Digest     // of all that decides what the passes do
	digestIncomplete bool               // a script may load code that the digest does not cover
}

// A source is what one --pass names.
type source struct {
	passes  []*wire.PassInfo
	code    uint64 // the checksum of their executable
	runner  runner.Runner
	control runner.Runner // for --twice: a second process, or else the same as runner
}

// place notes where the step runs that was last added to the plan.
func (p *passSet) place(pass config.Pass, at, control runner.Runner) {
	if !p.options.Settings.Twice || pass.Local != nil { // the passes that gimbal's own commands add have effects
		control = nil
	}
	p.given, p.runners, p.controls = append(p.given, pass), append(p.runners, at), append(p.controls, control)
}

// only returns the source with one of its passes.
func (s *source) only(info *wire.PassInfo) *source {
	return &source{[]*wire.PassInfo{info}, s.code, s.runner, s.control}
}

func loadPasses(ctx context.Context, options Options, servers actors.Servers) (*passSet, error) {
	p := &passSet{
		options: options, servers: servers, digest: xxhash.New(),
		files: map[string]*checksum.File{}, inputs: map[string][]byte{}, sources: map[string]*source{},
	}
	return p, p.load(ctx)
}

func (p *passSet) load(ctx context.Context) error {
	p.plan.Narrowed = p.options.Settings.Narrow.Active()
	for _, pass := range p.options.Settings.Passes {
		if server, isPin := pass.PinServer(); isPin {
			if err := p.addPin(pass, server); err != nil {
				return err
			}
			continue
		}
		from, err := p.open(ctx, pass)
		if err != nil {
			return err
		}
		if err := p.add(pass, from); err != nil {
			return err
		}
	}
	_, _ = fmt.Fprintln(p.digest, p.options.Settings.Narrow.Key())
	return errors.Join(p.checkAims(), p.checkGathering())
}

// checkAims refuses a fault that is aimed at a pass which is not in the run.
func (p *passSet) checkAims() error {
	var names []string
	for _, step := range p.plan.Steps {
		names = append(names, step.Info.Name)
	}
	for _, spec := range p.options.Settings.Faults {
		if name := spec.Aim.Pass; name != "" && names != nil && !slices.Contains(names, name) {
			return fmt.Errorf("--fault %s: this run has no pass %q%s", spec, name, suggest.Hint(name, names))
		}
	}
	return nil
}

func (p *passSet) open(ctx context.Context, pass config.Pass) (*source, error) {
	settings := p.options.Settings
	switch {
	case pass.Local != nil:
		return p.inEngine(*pass.Local)
	case pass.IsShared():
		return p.shared(ctx, pass)
	case pass.IsPath():
		path, err := serverAt(ctx, pass.Source)
		if err != nil {
			return nil, err
		}
		return p.serve(ctx, pass.Source, path)
	}
	builtin, err := Builtin(pass.Source)
	if err != nil {
		return nil, err
	}
	if !settings.Isolate && len(settings.Faults) == 0 {
		return p.inEngine(builtin)
	}
	all, err := p.serve(ctx, "of the built-in passes", p.options.Self, ServeCommand)
	if err != nil {
		return nil, err
	}
	return all.only(builtin.Info), nil
}

func (p *passSet) inEngine(pass host.Pass) (*source, error) {
	self, err := p.file(p.options.Self)
	if err != nil {
		return nil, err
	}
	here := runner.InEngine(pass)
	return &source{[]*wire.PassInfo{pass.Info}, self.Sum, here, here}, nil
}

// serve starts a server, unless an earlier pass has started the same.
func (p *passSet) serve(ctx context.Context, name, path string, args ...string) (*source, error) {
	executable, err := p.file(path)
	if err != nil {
		return nil, fmt.Errorf("the server %s cannot be read: %w", name, err)
	}
	if p.sources[executable.Path] == nil {
		server, offered, err := p.servers.StartPassServer(ctx, name, executable, args...)
		if err != nil {
			return nil, err
		}
		if err := checkOffer(offered); err != nil {
			return nil, fmt.Errorf("the server %s %w", name, err)
		}
		p.digestIncomplete = p.digestIncomplete || executable.Script && slices.ContainsFunc(offered, func(info *wire.PassInfo) bool { return info.Digest == "" })
		p.owned = append(p.owned, server)
		from := &source{passes: offered, code: executable.Sum, runner: runner.Owned(name, server)}
		if p.options.Settings.Twice {
			name += " (control)"
			if server, _, err = p.servers.StartPassServer(ctx, name, executable, args...); err != nil {
				return nil, err
			}
			p.owned, from.control = append(p.owned, server), runner.Owned(name, server)
		}
		p.sources[executable.Path] = from
	}
	return p.sources[executable.Path], nil
}

func checkOffer(offered []*wire.PassInfo) error {
	if len(offered) == 0 {
		return errors.New("offers no pass")
	}
	seen := map[string]bool{}
	for _, info := range offered {
		if err := host.Check(info); err != nil {
			return fmt.Errorf("declares a pass wrongly: %w", err)
		}
		if seen[info.Name] {
			return fmt.Errorf("offers two passes named %s", info.Name)
		}
		seen[info.Name] = true
	}
	return nil
}

func (p *passSet) file(path string) (file *checksum.File, err error) {
	if path, err = filepath.Abs(path); err == nil && p.files[path] == nil {
		p.files[path], err = checksum.Read(path)
	}
	return p.files[path], err
}

// add plans each of the source's passes, with the options that it declares.
func (p *passSet) add(pass config.Pass, from *source) error {
	paths, err := p.takeFilter(&pass, from.passes)
	if err != nil {
		return err
	}
	shares, err := shareOptions(pass, from.passes)
	if err != nil {
		return err
	}
	for i, info := range from.passes {
		options, err := host.Options(info, shares[i])
		if err != nil {
			return err
		}
		step := &plan.Step{Info: info, Options: options, Filter: paths}
		if step.Inputs, err = p.readInputs(pass, info, options); err != nil {
			return err
		}
		at := cmp.Or(pass.At, info.At, "early")
		if err := p.observe(pass, "before", info.Name, at); err != nil {
			return err
		}
		if err := p.plan.Add(step, at); err != nil {
			return fmt.Errorf("pass %s: %w", info.Name, err)
		}
		p.place(pass, from.runner, from.control)
		_, _ = fmt.Fprintf(p.digest, "%x %q %q %q %q\n", from.code, info.Digest, info.Name, at, step.UnitOptions)
		p.digestInputs(step)
		if err := p.observe(pass, "after", info.Name, at); err != nil {
			return err
		}
	}
	return nil
}

func shareOptions(pass config.Pass, infos []*wire.PassInfo) ([]map[string]string, error) {
	if len(infos) == 1 {
		return []map[string]string{pass.Options}, nil
	}
	var shares []map[string]string
	declared := []string{"at", filter.In, filter.NotIn}
	for _, info := range infos {
		share := map[string]string{}
		for _, option := range info.Options {
			declared = append(declared, option.Name)
			if value, given := pass.Options[option.Name]; given {
				share[option.Name] = value
			}
		}
		shares = append(shares, share)
	}
	for _, key := range slices.Sorted(maps.Keys(pass.Options)) {
		if !slices.Contains(declared, key) {
			return nil, fmt.Errorf("no pass of %s has the option %q%s", pass.Source, key, suggest.Hint(key, declared))
		}
	}
	return shares, nil
}

// sumsUp reports whether a pass gives a result for the whole build.
func (p *passSet) sumsUp() bool {
	return slices.ContainsFunc(p.plan.Steps, func(step *plan.Step) bool { return step.Info.Totals || step.Info.Gathers })
}

// Describe returns the passes that a --pass source stands for.
func Describe(ctx context.Context, options Options, source string) ([]*wire.PassInfo, error) {
	options.Settings.Passes, options.Settings.Capture, options.Untraced = nil, "", true
	engine, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = engine.Stop() }()
	from, err := engine.passes.open(ctx, config.Pass{Source: source})
	if err != nil {
		return nil, err
	}
	return from.passes, nil
}

package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// Advice starts the line of a compiler's error that ends in a replay command.
const Advice = "gimbal: to run it again without GCC: "

// ErrFailed is in the error of a replay in which the pass fails.
var ErrFailed = errors.New("failed")

// An Attempt runs a pass once.
type Attempt func(unit *ir.Unit, call host.Call) (*wire.Reply, error)

// Find returns the index of the snapshot's pass. If only one is offered, its name is ignored.
func (s *Snapshot) Find(offered []*wire.PassInfo) (int, error) {
	if len(offered) == 1 {
		return 0, nil
	}
	i := slices.IndexFunc(offered, func(info *wire.PassInfo) bool { return info.Name == s.Pass })
	if i < 0 {
		return 0, fmt.Errorf("the snapshot is for the pass %s, which this server does not offer", s.Pass)
	}
	return i, nil
}

// Run prints the function, runs the pass on it, verifies the result and prints
// that. Options that are given replace those that were saved.
func (s *Snapshot) Run(out io.Writer, info *wire.PassInfo, given map[string]string, attempt Attempt) error {
	options, err := s.options(info, given)
	if err != nil {
		return err
	}
	inputs, err := s.inputs(info, options, given)
	if err != nil {
		return err
	}
	funcs, err := s.decode()
	if err != nil {
		return err
	}
	if info.WholeUnit != wire.IsModule(s.Function) {
		return fmt.Errorf("one of the snapshot and the pass %s is for a whole unit, and the other for a function", info.Name)
	}
	unit, subject := funcs[0].Unit(), "function '"+funcs[0].Name()+"'"
	if info.WholeUnit {
		subject = "the unit '" + unit.Source() + "'"
	}
	_, _ = fmt.Fprintf(out, "// before %s, at %s\n%s\n", info.Name, s.At, text(funcs))
	reply, err := attempt(unit, host.Call{Options: options, Inputs: inputs, Function: s.Function, Ask: s.asker(out)})
	if err == nil {
		err = s.show(out, info, unit, reply)
	}
	if err != nil {
		return fmt.Errorf("pass '%s' %w on %s: %w", info.Name, ErrFailed, subject, err)
	}
	return nil
}

func text(funcs []*ir.Func) string {
	texts := make([]string, len(funcs))
	for n, fn := range funcs {
		texts[n] = fn.String()
	}
	return strings.Join(texts, "\n")
}

// options merges the saved and the given options, without saved ones that the pass no longer has.
func (s *Snapshot) options(info *wire.PassInfo, given map[string]string) (map[string]string, error) {
	options := map[string]string{}
	for _, option := range info.Options {
		if value, saved := s.Options[option.Name]; saved {
			options[option.Name] = value
		}
	}
	for _, name := range []string{"in", "not-in"} {
		if _, isGiven := given[name]; isGiven && !host.Declares(info, name) {
			return nil, fmt.Errorf("%s= cannot narrow a replay, which runs on what was saved", name)
		}
	}
	maps.Copy(options, given)
	options, err := host.Options(info, options)
	return host.ForUnits(info, options), err
}

// inputs are the saved ones, since their files may have changed or gone. Only an option
// that is given, or that is new, has its file read.
func (s *Snapshot) inputs(info *wire.PassInfo, options, given map[string]string) (map[string][]byte, error) {
	return host.Inputs(info, options, func(option, path string) ([]byte, error) {
		if contents, saved := s.Inputs[option]; saved && given[option] == "" {
			return contents, nil
		}
		return host.ReadInput(path)
	})
}

func (s *Snapshot) asker(out io.Writer) func(*wire.Query) (*wire.Answers, error) {
	known := map[Question]Answer{}
	for _, answer := range s.Answers {
		known[answer.Question] = answer
	}
	return func(query *wire.Query) (*wire.Answers, error) {
		answers, guessed := &wire.Answers{}, 0
		for _, q := range query.Questions {
			answer, saved := known[questionOf(q)]
			if !saved && q.Kind >= wire.Question_MANGLED_NAME {
				return nil, fmt.Errorf("GCC was never asked for this %s, and there is no cautious answer", q.Kind)
			}
			if !saved {
				answer, guessed = Answer{Question: questionOf(q), Value: 1}, guessed+1
			}
			if err := answer.addTo(answers); err != nil {
				return nil, err
			}
		}
		if guessed > 0 {
			_, _ = fmt.Fprintf(out, "// GCC was never asked %d of %d questions; they get the cautious answer, yes\n", guessed, len(query.Questions))
		}
		return answers, nil
	}
}

func (s *Snapshot) show(out io.Writer, info *wire.PassInfo, unit *ir.Unit, reply *wire.Reply) error {
	if reply.Error != "" {
		return errors.New(reply.Error)
	}
	positions, err := host.LocateAll(unit, s.Function, reply.Findings)
	if err != nil {
		return fmt.Errorf("invalid finding: %w", err)
	}
	for i, finding := range reply.Findings {
		_, _ = fmt.Fprintf(out, "%v: %s: %s%s\n", positions[i].Start, strings.ToLower(finding.Severity.String()), finding.Message, finding.Details.Tags(info.Name))
		for _, note := range finding.Details.Notes() {
			_, _ = fmt.Fprintf(out, "%v: note: %s\n", host.RangeOf(note.At).Start, note.Message)
		}
		for _, edit := range finding.Details.GetFix().GetEdits() {
			_, _ = fmt.Fprintf(out, "%v: note: %s: %q\n", host.RangeOf(edit.At).Start, finding.Details.Fix.Title(), edit.New)
		}
	}
	for _, counter := range reply.Counters {
		_, _ = fmt.Fprintf(out, "// counted %d: %s\n", counter.Add, counter.Name)
	}
	patch, err := reply.EncodedPatch(info.WholeUnit)
	if err != nil {
		return err
	}
	if patch == nil {
		_, err := fmt.Fprintf(out, "// %s changes nothing\n", info.Name)
		return err
	}
	if !info.Rewrites {
		return errors.New("it returned a patch, but does not declare that it rewrites")
	}
	funcs, err := host.Funcs(unit, s.Function, patch)
	if err != nil {
		return fmt.Errorf("invalid patch: %w", err)
	}
	_, err = fmt.Fprintf(out, "// after %s\n%s", info.Name, text(funcs))
	return err
}

// Here replays a file in a pass server's own process. It does not recover from a panic,
// so that a debugger stops there and Go prints the whole stack.
func Here(path string, passes []host.Pass) error {
	s, err := Load(path)
	if err != nil {
		return err
	}
	var infos []*wire.PassInfo
	for _, p := range passes {
		infos = append(infos, p.Info)
	}
	i, err := s.Find(infos)
	if err != nil {
		return err
	}
	return s.Run(os.Stdout, infos[i], nil, func(unit *ir.Unit, call host.Call) (*wire.Reply, error) {
		return host.RunUnguarded(context.Background(), passes[i], unit, call)
	})
}

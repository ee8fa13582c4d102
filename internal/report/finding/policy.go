package finding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Level is how severe a finding is, once the user has had a say.
type Level uint8

// The levels. The first three are those of wire.Finding_Severity.
const (
	Warning Level = iota
	Error
	Note
	OnlyWarning // which -Werror does not make an error
	Off
)

func (l Level) String() string { return [...]string{"warning", "error", "note", "warning", "off"}[l] }

// A Severity is one --severity.
type Severity struct {
	Name  string
	Level Level
}

// ParseSeverity reads NAME=LEVEL.
func ParseSeverity(text string) (Severity, error) {
	name, word, found := strings.Cut(text, "=")
	if name, word = strings.TrimSpace(name), strings.TrimSpace(word); !found || name == "" {
		return Severity{}, errors.New("it must be a pass or a rule, then = and error, warning, note or off")
	}
	var words []string
	for _, level := range []Level{Error, OnlyWarning, Note, Off} {
		if words = append(words, level.String()); word == level.String() {
			return Severity{name, level}, nil
		}
	}
	return Severity{}, fmt.Errorf("a severity is error, warning, note or off, not %q%s", word, suggest.Hint(word, words))
}

// A Policy is what the user has said about findings, apart from comments. It is safe for concurrent use.
type Policy struct {
	Severities []Severity // the last that names a finding holds
	Baseline   *Baseline  // nil for none
}

// IsSet reports whether the policy can change anything.
func (p *Policy) IsSet() bool { return len(p.Severities) > 0 || p.Baseline != nil }

// Key changes whenever the policy does.
func (p *Policy) Key() string {
	var baseline uint64
	if p.Baseline != nil {
		baseline = p.Baseline.sum
	}
	return fmt.Sprintf("%#v %x", p.Severities, baseline)
}

// Check refuses a severity for a name that none of the passes has.
func (p *Policy) Check(passes []*wire.PassInfo) error {
	names := []string{"*"}
	var undeclared []string // the passes that may have any rule
	for _, info := range passes {
		if names = append(names, info.Name); len(info.Rules) == 0 {
			undeclared = append(undeclared, info.Name)
		}
		for _, rule := range info.Rules {
			names = append(names, rule.Id, info.Name+"/"+rule.Id)
		}
	}
	for _, s := range p.Severities {
		if pass, _, _ := strings.Cut(s.Name, "/"); !slices.Contains(names, s.Name) && !slices.Contains(undeclared, pass) {
			return fmt.Errorf("--severity %s=%s: this run has no such pass or rule%s", s.Name, s.Level, suggest.Hint(s.Name, names))
		}
	}
	return nil
}

// Judge sets the state and the level of findings, which are distinct and in order.
func (p *Policy) Judge(findings []*Finding) {
	var compared []*Finding
	for _, f := range findings {
		f.Level, f.State, f.Known = Level(f.Severity), Active, false
		for _, s := range p.Severities {
			if f.IsNamed(s.Name) {
				f.Level = s.Level
			}
		}
		switch {
		case f.Level == Off:
			f.State = TurnedOff
		case f.System:
			f.State = InSystemHeader
		case f.Ignored != nil:
			f.State = Suppressed
		}
		if p.Baseline != nil && f.State <= Suppressed {
			compared = append(compared, f)
		}
	}
	p.Baseline.match(compared)
}

// IsCached reports whether a compiler under ccache prints the finding, which each hit then repeats. It must not
// if that depends on other units or on the policy: gimbal then prints it after the build.
func (f *Finding) IsCached(source string, p *Policy) bool { return f.File == source && !p.IsSet() }

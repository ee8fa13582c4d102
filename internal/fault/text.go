package fault

// A fault as --fault takes it.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/wildcard"
)

// options lists the keys that a kind takes.
func (k Kind) options() []string {
	own := map[Kind][]string{
		Delay: {"delay", "jitter"}, SlowStart: {"delay"}, Panic: {"actor"},
		SlowLink: {"socket", "bandwidth"}, TornFrame: {"socket", "cut", "delay"},
	}
	return append(own[k], "function", "unit", "pass", "attempt", "rate")
}

// String is the text that Parse reads. It leaves out defaults.
func (s Spec) String() string {
	plain := withDefaults(s.Kind, s.Socket)
	if plain.Socket != "" {
		plain.Socket = ServerSocket
	}
	if s.Aimed() {
		plain.Rate = 1
	}
	text, values, defaults := string(s.Kind), s.values(), plain.values()
	for _, key := range s.Kind.options() {
		if values[key] != defaults[key] {
			text += fmt.Sprintf(",%s=%v", key, values[key])
		}
	}
	return text
}

func (s Spec) values() map[string]any {
	return map[string]any{
		"rate": s.Rate, "delay": s.Delay, "jitter": s.Jitter, "actor": s.Actor, "socket": s.Socket, "bandwidth": s.Bandwidth, "cut": s.Cut,
		"function": s.Aim.Function, "unit": s.Aim.Unit, "pass": s.Aim.Pass, "attempt": s.Aim.Attempt,
	}
}

// Parse reads KIND[,key=value]... A backslash keeps a comma in a value.
func Parse(text string) (Spec, error) {
	name, rest, _ := strings.Cut(text, ",")
	kind := Kind(strings.TrimSpace(name))
	if !slices.Contains(kinds(), kind) {
		var names []string
		for _, kind := range kinds() {
			names = append(names, string(kind))
		}
		return Spec{}, fmt.Errorf("unknown fault %q%s", kind, suggest.Hint(string(kind), names))
	}
	given := map[string]string{}
	for _, field := range regexp.MustCompile(`(?s)(\\.|[^,])+`).FindAllString(rest, -1) {
		key, value, _ := strings.Cut(field, "=")
		if key = strings.TrimSpace(key); !slices.Contains(kind.options(), key) {
			return Spec{}, fmt.Errorf("the fault %s has no option %q%s", kind, key, suggest.Hint(key, kind.options()))
		}
		given[key] = strings.TrimSpace(value)
	}
	spec := withDefaults(kind, cmp.Or(given["socket"], ServerSocket))
	for _, key := range kind.options() {
		if value, found := given[key]; found {
			if err := spec.set(key, value); err != nil {
				return spec, err
			}
		}
	}
	if spec.Aimed() && given["rate"] == "" {
		spec.Rate = 1
	}
	switch {
	case kind == Panic && spec.Actor == "":
		return spec, errors.New("panic needs actor=NAME, one of " + strings.Join(actors(), ", "))
	case spec.Cut && given["delay"] != "":
		return spec, errors.New("the rest of a frame that is cut never comes, so delay= needs cut=false")
	}
	return spec, nil
}

func (s *Spec) set(key, value string) (err error) {
	want := ""
	switch key {
	case "rate":
		s.Rate, err = strconv.ParseFloat(value, 64)
		want = unless(err == nil && s.Rate >= 0 && s.Rate <= 1, "a chance from 0 to 1")
	case "delay":
		s.Delay, err = time.ParseDuration(value)
		want = unless(err == nil && s.Delay >= 0, "a time such as 50ms")
	case "jitter":
		s.Jitter, err = time.ParseDuration(value)
		want = unless(err == nil && s.Jitter >= 0, "a time such as 10ms")
	case "bandwidth":
		s.Bandwidth, err = humanize.ParseBytes(strings.TrimSuffix(value, "/s"))
		want = unless(err == nil && s.Bandwidth > 0, "bytes a second, such as 64kB")
	case "cut":
		s.Cut, want = value == "true", unless(value == "true" || value == "false", "true or false")
	case "attempt":
		s.Aim.Attempt, err = strconv.Atoi(value)
		want = unless(err == nil && s.Aim.Attempt > 0, "a whole number from 1")
	case "pass":
		s.Aim.Pass, want = value, unless(value != "", "the name of a pass")
	case "function":
		s.Aim.Function = value
		return checkGlob(key, value)
	case "unit":
		s.Aim.Unit = withoutLinks(value)
		return checkGlob(key, value)
	case "actor":
		s.Actor = value
		return checkChoice(key, value, actors())
	case "socket":
		return checkChoice(key, value, sockets())
	}
	if want != "" {
		return fmt.Errorf("%s is %s, not %q", key, want, value)
	}
	return nil
}

func unless(good bool, want string) string {
	if good {
		return ""
	}
	return want
}

func checkGlob(key, glob string) error {
	if glob == "" {
		return fmt.Errorf("%s= needs a glob, where * stands for any text", key)
	}
	if err := wildcard.Check(glob); err != nil {
		return fmt.Errorf("%s=%s: %w", key, glob, err)
	}
	return nil
}

func checkChoice(key, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("unknown %s %q%s", key, value, suggest.Hint(value, choices))
	}
	return nil
}

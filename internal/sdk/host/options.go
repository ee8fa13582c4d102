package host

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

var (
	nameSyntax = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	// GCC takes __name__ for name.
	attributeSyntax = regexp.MustCompile(`^_?[A-Za-z][A-Za-z0-9_]{0,63}$`)
)

// Check rejects a pass that is declared wrongly, before anything runs.
func Check(info *wire.PassInfo) error {
	if !nameSyntax.MatchString(info.Name) {
		return fmt.Errorf("%q is not a valid pass name: use letters, digits, - and _", info.Name)
	}
	for _, name := range info.Attributes {
		if !attributeSyntax.MatchString(name) {
			return fmt.Errorf("pass %s: %q is not a valid name for an attribute: use letters, digits and _, and leave out the __ around it", info.Name, name)
		}
	}
	taken := map[string]bool{"at": true}
	for _, option := range info.Options {
		if !nameSyntax.MatchString(option.Name) || taken[option.Name] {
			return fmt.Errorf("pass %s: the option name %q is invalid or taken", info.Name, option.Name)
		}
		taken[option.Name] = true
		if option.GatherOnly && !info.Gathers {
			return fmt.Errorf("pass %s: the option %s is only for Gather, and the pass has none", info.Name, option.Name)
		}
		if err := checkValue(option, option.DefaultValue); err != nil && !option.Required {
			return fmt.Errorf("pass %s: the default of option %s: %w", info.Name, option.Name, err)
		}
	}
	return checkRules(info)
}

// Options checks the options given to a pass, and returns them with the defaults filled in.
func Options(info *wire.PassInfo, given map[string]string) (map[string]string, error) {
	all := make(map[string]string, len(info.Options))
	for _, option := range info.Options {
		all[option.Name] = option.DefaultValue
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := all[name]; !ok {
			nearest := suggest.Nearest(name, append(slices.Collect(maps.Keys(all)), "at", "in", "not-in"))
			return nil, fmt.Errorf("pass %s has no option %q; did you mean %q?", info.Name, name, nearest)
		}
	}
	for _, option := range info.Options {
		value, ok := given[option.Name]
		if option.Required && value == "" {
			return nil, fmt.Errorf("pass %s needs the option %s (%s)", info.Name, option.Name, option.Doc)
		}
		if !ok {
			continue
		}
		if err := checkValue(option, value); err != nil {
			return nil, fmt.Errorf("pass %s, option %s: %w", info.Name, option.Name, err)
		}
		all[option.Name] = value
	}
	return all, nil
}

// Declares reports whether a pass has an option of its own by that name.
func Declares(info *wire.PassInfo, name string) bool {
	return slices.ContainsFunc(info.Options, func(option *wire.OptionInfo) bool { return option.Name == name })
}

// ForUnits returns a pass's options, or its inputs, without those that only Gather gets.
func ForUnits[V any](info *wire.PassInfo, all map[string]V) map[string]V {
	some := maps.Clone(all)
	for _, option := range info.Options {
		if option.GatherOnly {
			delete(some, option.Name)
		}
	}
	return some
}

func checkValue(option *wire.OptionInfo, value string) error {
	switch option.Type {
	case wire.OptionInfo_INT:
		if _, err := strconv.Atoi(value); err != nil {
			return fmt.Errorf("%q is not a whole number", value)
		}
	case wire.OptionInfo_BOOL:
		if value != "true" && value != "false" {
			return fmt.Errorf("%q is neither true nor false", value)
		}
	case wire.OptionInfo_LIST:
		if value != "" && slices.Contains(strings.Split(value, "+"), "") {
			return errors.New(strconv.Quote(value) + " has an empty item; write a list as a+b")
		}
	case wire.OptionInfo_CHOICE:
		if !slices.Contains(option.Choices, value) {
			return fmt.Errorf("%q is not one of %s; did you mean %q?",
				value, strings.Join(option.Choices, ", "), suggest.Nearest(value, option.Choices))
		}
	}
	return nil
}

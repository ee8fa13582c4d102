package pass

import (
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Option is any [Opt] or [Parsed], for listing in [Pass.Options].
type Option interface{ info() *wire.OptionInfo }

// An Opt declares an option whose value is a T. It holds no value itself, so one
// pass can run several times with different ones. gimbal checks what the user
// gives before the build starts.
type Opt[T any] struct {
	name, doc    string
	kind         wire.OptionInfo_Type
	defaultValue string
	choices      []string
	required     bool
	gatherOnly   bool
	parse        func(string) T
}

// String declares an option that takes any text.
func String(name, defaultValue, doc string) Opt[string] {
	return Opt[string]{name: name, doc: doc, defaultValue: defaultValue, parse: strings.Clone}
}

// Choice declares an option that takes one of some words. The first is the default.
func Choice(name string, choices []string, doc string) Opt[string] {
	o := String(name, choices[0], doc)
	o.kind, o.choices = wire.OptionInfo_CHOICE, choices
	return o
}

// Int declares an option that takes a whole number.
func Int(name string, defaultValue int, doc string) Opt[int] {
	return Opt[int]{name: name, doc: doc, kind: wire.OptionInfo_INT, defaultValue: strconv.Itoa(defaultValue),
		parse: func(text string) int {
			n, _ := strconv.Atoi(text) // checked before the build
			return n
		}}
}

// Bool declares an option that takes true or false.
func Bool(name string, defaultValue bool, doc string) Opt[bool] {
	return Opt[bool]{name: name, doc: doc, kind: wire.OptionInfo_BOOL, defaultValue: strconv.FormatBool(defaultValue),
		parse: func(text string) bool { return text == "true" }}
}

// List declares an option that takes several words, written a+b+c.
func List(name string, defaultValue []string, doc string) Opt[[]string] {
	return Opt[[]string]{name: name, doc: doc, kind: wire.OptionInfo_LIST, defaultValue: strings.Join(defaultValue, "+"),
		parse: func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '+' }) }}
}

// Output declares an option that names a file for [Build.WriteFile]. If its value
// is empty, no file is written.
func Output(name, defaultPath, doc string) Opt[string] {
	o := String(name, defaultPath, doc)
	o.kind = wire.OptionInfo_OUTPUT
	return o
}

// Required returns the same option, but one that the user must give.
func (o Opt[T]) Required() Opt[T] {
	o.required = true
	return o
}

// GatherOnly returns the same option, but one that only [Pass.Gather] can read.
// The user can then change its value without any unit being compiled again.
func (o Opt[T]) GatherOnly() Opt[T] {
	o.gatherOnly = true
	return o
}

// Get returns the option's value. c is the pass's [Context], [Editor] or [Build].
func (o Opt[T]) Get(c interface{ option(name string) string }) T {
	if _, inGather := c.(*Build); o.gatherOnly && !inGather {
		panic("the option " + o.name + " is declared GatherOnly, so only Gather can read it")
	}
	value := c.option(o.name)
	if o.kind == wire.OptionInfo_INPUT {
		value = attemptOf(c).input(o.name)
	}
	return o.parse(value)
}

func (c *Context) option(name string) string {
	value, ok := c.call.Options[name]
	if !ok {
		panic("pass " + c.pass.Name + " does not list the option " + name + " in its Options")
	}
	return value
}

func (o Opt[T]) info() *wire.OptionInfo {
	return &wire.OptionInfo{
		Name: o.name, Doc: o.doc, Type: o.kind, DefaultValue: o.defaultValue, Required: o.required, Choices: o.choices,
		GatherOnly: o.gatherOnly,
	}
}

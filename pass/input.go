package pass

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Input declares an option that names a file of at most 16 MiB. Its Get returns the
// file's contents, or "" if the path is empty. gimbal reads the file once, before
// the build. A change to it makes compiler caches miss, which a file that the pass
// opens itself does not.
func Input(name, defaultPath, doc string) Opt[string] {
	o := String(name, defaultPath, doc)
	o.kind = wire.OptionInfo_INPUT
	o.parse = func(contents string) string { return contents } // too large to clone for each function
	return o
}

// A Parsed is an [Input] whose contents become a T. List it in [Pass.Options] in
// that input's place.
type Parsed[T any] struct {
	input Opt[string]
	parse func(string) (T, error)
}

// Parse has an input parsed once, rather than for each function. The result must
// follow from the contents alone. Concurrent calls of the pass share it, so they
// must not change it.
func Parse[T any](input Opt[string], parse func(contents string) (T, error)) Parsed[T] {
	if input.kind != wire.OptionInfo_INPUT {
		panic("the option " + input.name + " names a file to parse, so declare it with pass.Input")
	}
	return Parsed[T]{input, parse}
}

// Get returns the parsed contents, or the parser's error after the file's path.
// c is the pass's [Context], [Editor] or [Build].
func (p Parsed[T]) Get(c interface{ option(name string) string }) (T, error) {
	contents, a := p.input.Get(c), attemptOf(c)
	key := memoKey{p.input.name, reflect.TypeFor[T]()}
	kept, err := a.once(key, func() (any, error) { return p.parse(contents) })
	if err != nil {
		err = fmt.Errorf("%s: %w", cmp.Or(c.option(p.input.name), "option "+p.input.name), err)
	}
	value, _ := kept.(T) // not so for a nil interface
	return value, err
}

func (p Parsed[T]) info() *wire.OptionInfo { return p.input.info() }

type memoKey struct {
	option string
	parsed reflect.Type // nil for the contents as they are
}

// attemptOf takes what the Get of an option does. Only this package's types, and
// those that embed them, can be that.
func attemptOf(c any) *attempt { return c.(interface{ current() *attempt }).current() }

func (a *attempt) current() *attempt { return a }
func (b *Build) current() *attempt   { return b.context.attempt }

func (a *attempt) once(key memoKey, compute func() (any, error)) (any, error) {
	return cmp.Or(a.call.Memo, &a.kept().memo).Once(key, compute)
}

// input returns the contents of the file that an option names.
func (a *attempt) input(name string) string {
	contents, sent := a.call.Inputs[name]
	if !sent && a.call.Options[name] != "" {
		panic("the file of the option " + name + " was not sent; this pass needs a newer gimbal")
	}
	text, _ := a.once(memoKey{option: name}, func() (any, error) { return string(contents), nil })
	return text.(string)
}

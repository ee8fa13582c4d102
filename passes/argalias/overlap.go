package argalias

import (
	"iter"
	"math/big"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A set has a bit for each parameter.
type set = big.Int

func members(s *set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := range s.BitLen() {
			if s.Bit(n) == 1 && !yield(n) {
				return
			}
		}
	}
}

// A class is a reason for arguments to alias. They are sorted into classes, since
// there are too many pairs to compare when a function has many parameters.
type class struct {
	kind classKind
	of   any
}

type classKind int

const (
	notNull       classKind = iota
	anything                // it may point anywhere
	freshObject             // of: the local or the allocation
	someGlobal              // it names a global or a string
	namedGlobal             // of: one of [identities]
	someParam               // it is a parameter of the caller
	theParam                // of: its index
	reachedGlobal           // it is a parameter that may point into a global; of: one of [identities]
	reachesAny              // it is a parameter that may point into any global
)

// identities returns keys of which two globals share one if they may be one object.
// Another unit, or the linker, may give two names to a variable.
func identities(o origin) []any {
	if o.text {
		return []any{o}
	}
	keys := []any{o.global}
	if symbol := o.global.Symbol(); symbol != "" {
		keys[0] = symbol
	}
	if !o.global.Is(ir.Defined) || o.global.Is(ir.Weak) {
		keys = append(keys, nil)
	}
	return keys
}

// classify returns the classes that an origin is in, and those whose members it may alias.
// Which of the caller's parameters alias each other is left to [summary.overlaps].
func (s *summary) classify(o origin) (in, aliases []class) {
	in, aliases = []class{{kind: notNull}}, []class{{kind: anything}}
	switch {
	case o == origin{}:
		return append(in, class{kind: anything}), []class{{kind: notNull}}
	case o.fresh != nil:
		return append(in, class{freshObject, o.fresh}), append(aliases, class{freshObject, o.fresh})
	case o.param == 0:
		in, aliases = append(in, class{kind: someGlobal}), append(aliases, class{kind: reachesAny})
		for _, key := range identities(o) {
			in, aliases = append(in, class{namedGlobal, key}), append(aliases, class{namedGlobal, key}, class{reachedGlobal, key})
		}
		return in, aliases
	}
	in, aliases = append(in, class{kind: someParam}, class{theParam, o.param - 1}), append(aliases, class{theParam, o.param - 1})
	if s == nil {
		aliases = append(aliases, class{kind: someParam})
	}
	r := s.reachOf(o)
	if r.unknown {
		return append(in, class{kind: reachesAny}), append(aliases, class{kind: someGlobal})
	}
	for _, g := range r.globals {
		for _, key := range identities(g) {
			in, aliases = append(in, class{reachedGlobal, key}), append(aliases, class{namedGlobal, key})
		}
	}
	return in, aliases
}

// overlaps returns for each argument of a call those that it may alias, itself too unless
// it is null. s summarises the caller.
func (s *summary) overlaps(args [][]origin) []set {
	classes, sought := map[class]*set{}, make([][]class, len(args))
	for n, origins := range args {
		for _, o := range origins {
			in, aliases := s.classify(o)
			sought[n] = append(sought[n], aliases...)
			for _, c := range in {
				if classes[c] == nil {
					classes[c] = new(set)
				}
				classes[c].SetBit(classes[c], n, 1)
			}
		}
	}
	add := func(to *set, c class) {
		if classes[c] != nil {
			to.Or(to, classes[c])
		}
	}
	rows, passedOn := make([]set, len(args)), map[string]*set{} // by a set of the caller's parameters
	for n, origins := range args {
		for _, c := range sought[n] {
			add(&rows[n], c)
		}
		for _, o := range origins {
			if o.param == 0 || s == nil {
				continue
			}
			params := &s.aliases[o.param-1]
			key := string(params.Bytes())
			if passedOn[key] == nil {
				passedOn[key] = new(set)
				for param := range members(params) {
					add(passedOn[key], class{theParam, param})
				}
			}
			rows[n].Or(&rows[n], passedOn[key])
		}
	}
	return rows
}

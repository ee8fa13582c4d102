// Package rewriting tells the campaigns how to run the built-in passes that change code.
package rewriting

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes"
	"github.com/gimbal-gcc/gimbal/passes/coverage"
	"github.com/gimbal-gcc/gimbal/passes/failcalls"
	"github.com/gimbal-gcc/gimbal/passes/identity"
)

// failable names functions that the programs call: the C library's, and Csmith's arithmetic.
const failable = "malloc+calloc+printf+puts+snprintf+strlen+strcmp+memcmp+mix" +
	"+safe_add_func_int32_t_s_s+safe_add_func_uint8_t_u_u+safe_sub_func_int64_t_s_s+safe_mul_func_int16_t_s_s"

// Never is a value of GIMBAL_FUEL or GIMBAL_FAIL at which the hooks count, but never act.
const Never = "1000000000000"

// Names returns the names of the passes, in the order in which they are stacked.
func Names() []string {
	var names []string
	for _, p := range passes.All() {
		if (p.Rewrite != nil || p.RewriteUnit != nil) && p != identity.Pass && p != identity.Unit {
			names = append(names, p.Name)
		}
	}
	return names
}

// WithoutHooks returns the names of the passes that add no calls. A hook's call
// keeps both GCC and the later passes from some of their work.
func WithoutHooks() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return hasOption(named(name), "hook") || named(name) == coverage.Pass })
}

// Position returns where a pass runs when it is wanted at some position. A unit pass has no choice,
// and coverage cannot run early.
func Position(name, at string) string {
	switch p := named(name); {
	case p.RewriteUnit != nil:
		return "early"
	case p == coverage.Pass && at != "late":
		return p.At
	}
	return at
}

// Flags returns the flags of gimbal that run some passes. Each makes every change
// that it can, whether or not that would pay.
func Flags(at string, names ...string) []string {
	var flags []string
	for _, name := range names {
		value := name + ",at=" + Position(name, at)
		if hasOption(named(name), "all") {
			value += ",all=true"
		}
		if named(name) == failcalls.Pass {
			value += ",names=" + failable
		}
		flags = append(flags, "--pass", value)
	}
	return flags
}

func named(name string) *pass.Pass {
	all := passes.All()
	return all[slices.IndexFunc(all, func(p *pass.Pass) bool { return p.Name == name })]
}

func hasOption(p *pass.Pass, name string) bool {
	return slices.ContainsFunc(p.Host().Info.Options, func(o *wire.OptionInfo) bool { return o.Name == name })
}

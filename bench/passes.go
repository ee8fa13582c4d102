package bench

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes"
)

func hasOption(p *pass.Pass, wanted func(*wire.OptionInfo) bool) bool {
	return slices.ContainsFunc(p.Host().Info.Options, wanted) //nolint:staticcheck // this is one of gimbal's own drivers
}

// hasCostModel reports whether a pass holds back unless it is given all=true.
func hasCostModel(p *pass.Pass) bool {
	return hasOption(p, func(o *wire.OptionInfo) bool { return o.Name == "all" && o.DefaultValue == "false" })
}

// builtInPasses returns each built-in pass as for --pass: as it comes, and again with
// all=true if that makes it do more.
func builtInPasses() []string {
	var all []string
	for _, p := range passes.All() {
		text := p.Name
		if hasOption(p, func(o *wire.OptionInfo) bool { return o.Name == "names" && o.Required }) {
			text += ",names=malloc"
		}
		if all = append(all, text); hasCostModel(p) {
			all = append(all, text+",all=true")
		}
	}
	return all
}

// optimisingPasses returns the flags that stack the built-in passes with a cost model.
func optimisingPasses() []string {
	var flags []string
	for _, p := range passes.All() {
		if hasCostModel(p) {
			flags = append(flags, "--pass", p.Name)
		}
	}
	return flags
}

// runsLater reports whether a --pass is a built-in one whose own position is not early.
func runsLater(text string) bool {
	name, _, _ := strings.Cut(text, ",")
	return slices.ContainsFunc(passes.All(), func(p *pass.Pass) bool { return p.Name == name && p.At != "" })
}

package wire

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	firstModuleField = 64
	functionsField   = 66
	excludedField    = 69
)

// IsModule reports whether an encoded snapshot is a Module rather than a Function.
func IsModule(snapshot []byte) bool {
	number, _, _ := protowire.ConsumeTag(snapshot)
	return number >= firstModuleField
}

// SplitModule decodes a Module but for its functions, which it returns as parts of the input.
func SplitModule(module []byte) (rest *Module, functions [][]byte, _ error) {
	rest = new(Module)
	err := Split(module, rest.UnmarshalVT, []protowire.Number{functionsField}, func(_ protowire.Number, function []byte) {
		functions = append(functions, function)
	})
	return rest, functions, err
}

// Exclude adds to the Excluded of an encoded Module.
func Exclude(module []byte, function int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(module, excludedField, protowire.VarintType), uint64(function))
}

// EncodedPatch returns the reply's Patch or ModulePatch, or nil if it changes nothing.
func (r *Reply) EncodedPatch(forModule bool) ([]byte, error) {
	switch {
	case forModule && r.Patch.SizeVT() > 0, !forModule && r.ModulePatch.SizeVT() > 0:
		return nil, errWrongPatch
	case r.ModulePatch.SizeVT() > 0:
		return r.ModulePatch.MarshalVT()
	case r.Patch.SizeVT() > 0:
		return r.Patch.MarshalVT()
	}
	return nil, nil
}

var errWrongPatch = errors.New("a Function is answered with a Patch, and a Module with a ModulePatch")

// Touched lists the functions of a module that the patch changes or clones, each once.
func (p *ModulePatch) Touched(functions int) []uint32 {
	var touched []uint32
	for _, change := range p.GetChanges() {
		touched = append(touched, change.Function)
	}
	for _, addition := range p.GetAdditions() {
		touched = append(touched, addition.Origin)
	}
	touched = slices.DeleteFunc(touched, func(n uint32) bool { return n == 0 || int(n) > functions })
	slices.Sort(touched)
	return slices.Compact(touched)
}

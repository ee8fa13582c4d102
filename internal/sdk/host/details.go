package host

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// RangeOf decodes a range, which may be nil.
func RangeOf(r *wire.Range) (at ir.Range) {
	at.Start = ir.Pos{File: string(r.GetFile()), Line: int(r.GetLine()), Column: int(r.GetColumn())}
	if r.GetEndLine() > 0 {
		at.End = ir.Pos{File: at.Start.File, Line: int(r.EndLine), Column: int(r.EndColumn)}
	}
	return at
}

// PlaceOf returns the place of a whole-build step's finding.
func PlaceOf(f *wire.BuildFinding) *wire.Range {
	switch {
	case f.Details.GetAt() != nil:
		return f.Details.At
	case len(f.File) == 0:
		return nil
	}
	return &wire.Range{File: f.File, Line: min(f.Line, math.MaxInt32), Column: min(f.Column, math.MaxInt32)}
}

func checkRules(info *wire.PassInfo) error {
	taken := map[string]bool{}
	for _, rule := range info.Rules {
		if !nameSyntax.MatchString(rule.Id) || taken[rule.Id] {
			return fmt.Errorf("pass %s: the rule %q is declared twice, or is not made of letters, digits, - and _", info.Name, rule.Id)
		}
		taken[rule.Id] = true
	}
	return nil
}

// CheckDetails checks those of a pass's finding, which may be nil.
func CheckDetails(info *wire.PassInfo, d *wire.Details) error {
	if d == nil {
		return nil
	}
	var rules []string
	for _, rule := range info.Rules {
		rules = append(rules, rule.Id)
	}
	if d.Rule != "" && (!nameSyntax.MatchString(d.Rule) || rules != nil && !slices.Contains(rules, d.Rule)) {
		return fmt.Errorf("the pass declares no rule %q%s", d.Rule, suggest.Hint(d.Rule, rules))
	}
	places := []*wire.Range{d.At}
	for _, note := range slices.Concat(d.Path, d.Related) {
		places = append(places, note.At)
	}
	if d.Fix != nil && len(d.Fix.Edits) == 0 {
		return errors.New("its fix has no edit")
	}
	for _, edit := range d.Fix.GetEdits() {
		at := edit.At
		if at == nil || slices.Contains([]uint32{at.Line, at.Column, at.EndLine, at.EndColumn}, 0) {
			return errors.New("an edit lacks a line or a column")
		}
		places = append(places, at)
	}
	for _, at := range places {
		if at != nil && (len(at.File) == 0 || slices.Contains(at.File, 0) || max(at.Line, at.Column, at.EndLine, at.EndColumn) >= math.MaxInt32) {
			return fmt.Errorf("%q:%d:%d is no place in a file", at.File, at.Line, at.Column)
		}
	}
	return nil
}

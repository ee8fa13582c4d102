package account

// What a whole-build step gets.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Facts returns a step's facts, in an order that depends only on their contents, and the programs that their units form.
func (a *Account) Facts(step *plan.Step) (units []*wire.UnitFacts, programs []*wire.Program, err error) {
	type origin struct {
		entry *entry
		facts *wire.UnitFacts
	}
	var origins []origin
	var size int64
	directories, lost := map[string][]byte{}, false
	for _, e := range a.units {
		unit := e.record.GetUnit()
		own := unit.Results.Steps[step.Index]
		if own.FactsSize == 0 || dropped(e)[uint32(step.Index)] {
			continue
		}
		if directories[unit.Directory] == nil {
			directories[unit.Directory] = []byte(facts.Resolve(unit.Directory))
		}
		size, lost = size+own.FactsSize+int64(len(unit.Source)+len(unit.Directory)+facts.Overhead), lost || own.Facts == nil
		origins = append(origins, origin{e, &wire.UnitFacts{Source: []byte(unit.Source), Directory: directories[unit.Directory], Facts: own.Facts}})
	}
	if size > facts.Limit {
		return nil, nil, fmt.Errorf("its facts take %d MiB, and the limit is %d MiB", (size+1<<20-1)>>20, facts.Limit>>20)
	} else if lost {
		return nil, nil, fmt.Errorf("its facts, with those of probes and of objects that were replaced, take over %d MiB", 2*facts.Limit>>20)
	}
	slices.SortStableFunc(origins, func(a, b origin) int {
		if order := cmp.Or(bytes.Compare(a.facts.Directory, b.facts.Directory), bytes.Compare(a.facts.Source, b.facts.Source)); order != 0 {
			return order
		}
		return slices.CompareFunc(a.facts.Facts, b.facts.Facts, bytes.Compare)
	})
	numbers := map[*entry]uint32{}
	for i, o := range origins {
		numbers[o.entry], units = uint32(i), append(units, o.facts)
	}
	return units, a.describePrograms(numbers), nil
}

func (a *Account) describePrograms(units map[*entry]uint32) (programs []*wire.Program) {
	numbers := map[*entry]uint32{}
	for i, e := range a.programs {
		numbers[e] = uint32(i)
	}
	for _, e := range a.programs {
		program := &wire.Program{Path: []byte(e.name().Path), Shared: e.record.GetLink().Kind == record.Kind_SHARED}
		var add func(whole *entry)
		add = func(whole *entry) {
			for _, part := range whole.parts {
				if n, isUnit := units[part]; isUnit {
					program.Units = append(program.Units, n)
				} else if n, isProgram := numbers[part]; !isProgram {
					add(part)
				} else if part != e && !slices.Contains(program.Libraries, n) {
					program.Libraries = append(program.Libraries, n)
				}
			}
		}
		add(e)
		slices.Sort(program.Units)
		program.Units = slices.Compact(program.Units)
		programs = append(programs, program)
	}
	return programs
}

package pass_test

import (
	"fmt"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestProgramsNameTheirOriginsAndLibraries(t *testing.T) {
	var got []string
	p := &pass.Pass{Name: "list", Gather: func(b *pass.Build) error {
		facts := map[*pass.Origin]int{}
		for origin, n := range pass.Facts[int](b) {
			facts[origin] = n
		}
		for _, program := range b.Programs() {
			line := fmt.Sprint(program.Path(), " ", program.IsShared())
			for _, origin := range program.Origins() {
				line += fmt.Sprint(" ", origin.Source(), "=", facts[origin])
			}
			for _, library := range program.Libraries() {
				line += " " + library.Path()
			}
			got = append(got, line)
		}
		return nil
	}}
	unit := func(source, fact string) *wire.UnitFacts {
		return &wire.UnitFacts{Source: []byte(source), Directory: []byte("/src/sub"), Facts: [][]byte{[]byte("int\n" + fact)}}
	}
	err := p.Host().Gather(t.Context(), &wire.GatherRequest{
		Directory: []byte("/src"), Units: []*wire.UnitFacts{unit("a.c", "1"), unit("b.c", "2"), unit("unlinked.c", "3")},
		Programs: []*wire.Program{
			{Path: []byte("/out/app"), Units: []uint32{1, 0, 3, 1, 1 << 31}, Libraries: []uint32{1, 2}},
			{Path: []byte("/src/lib/libb.so"), Units: []uint32{1}, Shared: true},
		},
	}, &wire.GatherReply{})
	testenv.Equal(t, "the error", err, nil)
	testenv.Equal(t, "the programs", got, []string{"/out/app false sub/a.c=1 sub/b.c=2 lib/libb.so", "lib/libb.so true sub/b.c=2"})
}

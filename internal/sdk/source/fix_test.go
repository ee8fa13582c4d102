package source

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMergeTakesExactlyTheFixesThatOverlapNoOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		fixes := make([][]Change, 1+random.IntN(6))
		for i := range fixes {
			for _, file := range []string{"a", "b"}[:1+random.IntN(2)] {
				start := random.IntN(12)
				fixes[i] = append(fixes[i], Change{file, start, start + random.IntN(5), []string{"x", "y"}[random.IntN(2)]})
			}
		}
		all := slices.Concat(fixes...)
		merged, taken := Merge(fixes)
		for i, fix := range fixes {
			clashes := slices.ContainsFunc(fix, func(a Change) bool {
				return slices.ContainsFunc(all, func(b Change) bool {
					return a != b && a.File == b.File && (a.Start < b.End && b.Start < a.End || a.Start == b.Start && a.End == b.End)
				})
			})
			if taken[i] == clashes || taken[i] && !slices.Contains(merged, fix[0]) {
				t.Fatalf("of %v, fix %d is taken: %v", fixes, i, taken[i])
			}
		}
		for _, changes := range ByFile(merged) {
			New(make([]byte, 20)).Apply(changes) // which panics if they are out of order
		}
	}
}

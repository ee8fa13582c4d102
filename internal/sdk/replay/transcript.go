package replay

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Transcript keeps GCC's answers about one function. It is safe for concurrent
// use, since a pass that has timed out may still be asking.
type Transcript struct {
	mu        sync.Mutex
	exchanges []exchange
}

type exchange struct {
	query   *wire.Query
	answers []byte // left encoded, as few are ever needed
}

// Record notes a query and its encoded wire.Answers.
func (t *Transcript) Record(query *wire.Query, answers []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exchanges = append(t.exchanges, exchange{query, answers})
}

// Answers lists each question once, in a fixed order.
func (t *Transcript) Answers() []Answer {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := map[Question]Answer{}
	for _, x := range t.exchanges {
		var answers wire.Answers
		if answers.UnmarshalVT(x.answers) != nil || len(answers.Values) != len(x.query.Questions) {
			continue
		}
		for i, q := range x.query.Questions {
			known[questionOf(q)] = answerTo(q, &answers, answers.Values[i])
		}
	}
	return slices.SortedFunc(maps.Values(known), func(a, b Answer) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B))
	})
}

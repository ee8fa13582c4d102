package host

// What a pass has made of its inputs, kept from one call to the next.

import (
	"bytes"
	"maps"
	"slices"
	"sync"
)

// A Memo holds values that follow from one set of inputs alone. Its zero value is
// empty, and it is safe for concurrent use.
type Memo struct {
	mu      sync.Mutex
	results map[any]result
}

type result struct {
	value any
	err   error
}

// Once returns what compute first returned for the key. A panic is not kept, so
// that it looks the same in every call.
func (m *Memo) Once(key any, compute func() (any, error)) (any, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, known := m.results[key]
	if !known {
		r.value, r.err = compute()
		if m.results == nil {
			m.results = map[any]result{}
		}
		m.results[key] = r
	}
	return r.value, r.err
}

// An inputSet is one pass's inputs in a server.
type inputSet struct {
	pass     string
	contents map[string][]byte
	memo     Memo
}

// A shared server outlives builds, and so may see any number of sets.
const keptInputSets = 16

// recentInputs lets all the streams that bring the same inputs share one copy, and one memo.
type recentInputs struct {
	mu   sync.Mutex
	sets []*inputSet // the last used comes first
}

func (r *recentInputs) share(pass string, contents map[string][]byte) *inputSet {
	r.mu.Lock()
	defer r.mu.Unlock()
	set := &inputSet{pass: pass, contents: contents}
	i := slices.IndexFunc(r.sets, func(old *inputSet) bool {
		return old.pass == pass && maps.EqualFunc(old.contents, contents, bytes.Equal)
	})
	if i >= 0 {
		set = r.sets[i]
		r.sets = slices.Delete(r.sets, i, i+1)
	}
	r.sets = slices.Insert(r.sets[:min(len(r.sets), keptInputSets-1)], 0, set)
	return set
}

// streamInputs are the inputs that one stream has had.
type streamInputs struct {
	recent *recentInputs
	uses   []inputUse
}

type inputUse struct {
	*inputSet
	options map[string]string
}

// of returns the inputs that hold for a request, and their memo.
func (s *streamInputs) of(r *request) (map[string][]byte, *Memo) {
	if len(r.Inputs) > 0 {
		s.uses = append(s.uses, inputUse{s.recent.share(r.Pass, r.Inputs), r.Options})
	}
	for _, use := range slices.Backward(s.uses) {
		if use.pass == r.Pass && maps.Equal(use.options, r.Options) {
			return use.contents, &use.memo
		}
	}
	return nil, nil
}

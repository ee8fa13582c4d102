package resident

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/app"
)

// The most engines that are kept with no compiler connected. Without a limit, a
// build that gives each unit different arguments would leave one for each.
const maxIdleEngines = 4

// A pool holds an engine for each configuration that is in use.
type pool struct {
	mu      sync.Mutex
	entries []*poolEntry // the most recently acquired last
}

type poolEntry struct {
	key    string
	users  int
	ready  chan struct{} // closed once engine or err is set
	engine *app.Engine
	err    error
}

// acquire returns the engine for key, and starts it if need be. It runs at least
// until release is called.
func (p *pool) acquire(key string, options app.Options) (engine *app.Engine, release func(), err error) {
	e, isNew := p.addUser(key)
	if isNew {
		e.start(options)
	}
	<-e.ready
	if e.err != nil {
		p.removeUser(e)
		return nil, nil, e.err
	}
	return e.engine, func() { p.removeUser(e) }, nil
}

func (e *poolEntry) start(options app.Options) {
	defer close(e.ready) // even after a panic, or the other compilers would wait for ever
	e.err = errors.New("the engine did not start")
	e.engine, e.err = app.Start(context.Background(), options)
}

func (p *pool) addUser(key string) (e *poolEntry, isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.entries, func(e *poolEntry) bool { return e.key == key && !e.failed() }); i >= 0 {
		e = p.entries[i]
		p.entries = slices.Delete(p.entries, i, i+1)
	} else {
		e, isNew = &poolEntry{key: key, ready: make(chan struct{})}, true
	}
	e.users++
	p.entries = append(p.entries, e)
	return e, isNew
}

func (p *pool) removeUser(released *poolEntry) {
	p.mu.Lock()
	released.users--
	var kept, evicted []*poolEntry
	idle := 0
	for _, e := range slices.Backward(p.entries) {
		switch {
		case e.users > 0:
			kept = append(kept, e)
		case idle < maxIdleEngines && !e.failed():
			kept, idle = append(kept, e), idle+1
		default:
			evicted = append(evicted, e)
		}
	}
	slices.Reverse(kept)
	p.entries = kept
	p.mu.Unlock()
	stopAll(evicted)
}

func (p *pool) stop() {
	p.mu.Lock()
	all := p.entries
	p.entries = nil
	p.mu.Unlock()
	stopAll(all)
}

func stopAll(entries []*poolEntry) {
	for _, e := range entries {
		if <-e.ready; e.err == nil {
			_, _ = e.engine.Stop() // the errors have already gone to its compilers and its log
		}
	}
}

func (p *pool) status(ctx context.Context) (all []app.Status) {
	p.mu.Lock()
	entries := slices.Clone(p.entries)
	p.mu.Unlock()
	for _, e := range entries {
		if closed(e.ready) && e.err == nil {
			all = append(all, e.engine.Status(ctx))
		}
	}
	return all
}

// failed reports whether the engine has failed to start, or has given up.
func (e *poolEntry) failed() bool {
	return closed(e.ready) && (e.err != nil || closed(e.engine.Failed()))
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

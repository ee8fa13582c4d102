package resident

import (
	"context"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/app"
)

// So many engines are kept with no compiler in them. A build may give every
// unit other arguments.
const spareEngines = 4

// A pool holds an engine for each configuration that is in use.
type pool struct {
	mu      sync.Mutex
	tenants []*tenant // the most recently taken last
}

type tenant struct {
	key    string
	users  int
	ready  chan struct{} // closed once engine or err is set
	engine *app.Engine
	err    error
}

// take returns the engine for key, which it starts if need be, until release.
func (p *pool) take(key string, options app.Options) (engine *app.Engine, release func(), err error) {
	t, fresh := p.enter(key)
	if fresh {
		t.engine, t.err = app.Start(context.Background(), options)
		close(t.ready)
	}
	<-t.ready
	if t.err != nil {
		p.leave(t)
		return nil, nil, t.err
	}
	return t.engine, func() { p.leave(t) }, nil
}

func (p *pool) enter(key string) (t *tenant, fresh bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.tenants, func(t *tenant) bool { return t.key == key && !t.broken() }); i >= 0 {
		t = p.tenants[i]
		p.tenants = slices.Delete(p.tenants, i, i+1)
	} else {
		t, fresh = &tenant{key: key, ready: make(chan struct{})}, true
	}
	t.users++
	p.tenants = append(p.tenants, t)
	return t, fresh
}

func (p *pool) leave(leaving *tenant) {
	p.mu.Lock()
	leaving.users--
	var kept, evicted []*tenant
	spare := 0
	for _, t := range slices.Backward(p.tenants) {
		switch {
		case t.users > 0:
			kept = append(kept, t)
		case spare < spareEngines && !t.broken():
			kept, spare = append(kept, t), spare+1
		default:
			evicted = append(evicted, t)
		}
	}
	slices.Reverse(kept)
	p.tenants = kept
	p.mu.Unlock()
	stopAll(evicted)
}

func (p *pool) stop() {
	p.mu.Lock()
	all := p.tenants
	p.tenants = nil
	p.mu.Unlock()
	stopAll(all)
}

func stopAll(tenants []*tenant) {
	for _, t := range tenants {
		if <-t.ready; t.err == nil {
			_, _ = t.engine.Stop() // its compilers and its log have had the errors
		}
	}
}

func (p *pool) status(ctx context.Context) (all []app.Status) {
	p.mu.Lock()
	tenants := slices.Clone(p.tenants)
	p.mu.Unlock()
	for _, t := range tenants {
		if closed(t.ready) && t.err == nil {
			all = append(all, t.engine.Status(ctx))
		}
	}
	return all
}

// broken reports whether the engine has failed to start, or has given up.
func (t *tenant) broken() bool {
	return closed(t.ready) && (t.err != nil || closed(t.engine.Failed()))
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

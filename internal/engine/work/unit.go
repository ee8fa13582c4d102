package work

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Unit is what the workers share of one translation unit. It is safe for concurrent use.
type Unit struct {
	Context context.Context // ends once the compiler needs nothing more
	Hello   *link.Hello
	Root    string // gimbal's directory, with links resolved
	Track   *trace.Track

	failedAt atomic.Uint32 // the first snapshot that failed the unit

	files files
	path  struct {
		once               sync.Once
		relative, absolute string
	}

	decoding sync.Mutex
	decoded  *ir.Unit
	tables   int // how many are in decoded

	mu      sync.Mutex
	streams map[transport.Service][]*transport.Stream // idle, and their servers have the unit's tables
}

// Fail records that the task has failed the unit.
func (u *Unit) Fail(task *Task) {
	for !u.FailedBefore(task) {
		old := u.failedAt.Load()
		if (old == 0 || task.Snapshot.Seq <= old) && u.failedAt.CompareAndSwap(old, task.Snapshot.Seq) {
			return
		}
	}
}

// FailedBefore reports whether an earlier task has failed the unit. Earlier
// tasks go on after a failure, so the one reported is always the same.
func (u *Unit) FailedBefore(task *Task) bool {
	first := u.failedAt.Load()
	return first != 0 && first < task.Snapshot.Seq
}

// IR returns the unit with at least these tables decoded. They are all that the
// compiler had sent at some time.
func (u *Unit) IR(tables [][]byte) (*ir.Unit, error) {
	u.decoding.Lock()
	defer u.decoding.Unlock()
	if u.decoded == nil {
		u.decoded = ir.NewUnit()
	}
	for ; u.tables < len(tables); u.tables++ {
		if err := u.decoded.AddTables(tables[u.tables]); err != nil {
			return nil, fmt.Errorf("the compiler sent bad tables: %w", err)
		}
	}
	return u.decoded, nil
}

// TakeStream returns an idle stream to the service that suits, or nil.
func (u *Unit) TakeStream(service transport.Service, suits func(*transport.Stream) bool) *transport.Stream {
	u.mu.Lock()
	defer u.mu.Unlock()
	for i, stream := range slices.Backward(u.streams[service]) {
		if suits(stream) {
			u.streams[service] = slices.Delete(u.streams[service], i, i+1)
			return stream
		}
	}
	return nil
}

// KeepStream keeps a stream for the unit's next request. It ends with the unit's Context.
func (u *Unit) KeepStream(service transport.Service, stream *transport.Stream) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.streams == nil {
		u.streams = map[transport.Service][]*transport.Stream{}
	}
	u.streams[service] = append(u.streams[service], stream)
}

// FreeTables frees the decoded tables, here and in servers. No task may be with a worker.
func (u *Unit) FreeTables() {
	u.decoding.Lock()
	u.decoded, u.tables = nil, 0
	u.decoding.Unlock()

	u.mu.Lock()
	defer u.mu.Unlock()
	for _, idle := range u.streams {
		for _, stream := range idle {
			stream.Close()
		}
	}
	u.streams = nil
}

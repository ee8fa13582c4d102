package app

// How many compilers the limit on open files has room for. To take compilers until no
// descriptor is left would starve all else, such as the restart of a server that they wait for.

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/actors"
	"github.com/gimbal-gcc/gimbal/internal/proc"
)

// The most descriptors that each of these has open at once.
const (
	forEngine    = 16 // the listeners, starting and watching the build, the outputs, and rotating the log
	forRestart   = 6  // of a pass server, beyond those that it has while it runs
	forCompiler  = 3  // its socket, a file that its unit reads or writes, and the watch for its object
	forRuntime   = 9  // running GCC on the passes' runtimes, for one compiler
	forPinServer = 10
)

// A Demand is what a process needs of descriptors, beyond those that it has open.
type Demand struct{ Fixed, EachCompiler int }

// PinDemand is that of an engine with one PIN server.
func PinDemand() Demand { return Demand{forEngine, forCompiler + forPinServer} }

// Capacity returns how many compilers can be served at once, or an error if that is none.
func (d Demand) Capacity() (int, error) {
	limit, free := proc.Descriptors()
	if short := d.Fixed + d.EachCompiler - free; short > 0 {
		return 0, fmt.Errorf("the limit on open files is %d, and gimbal needs at least %d for these passes; raise it with 'ulimit -n'", limit, limit+short)
	}
	return (free - d.Fixed) / d.EachCompiler, nil
}

func newCapacity(passes *passSet) (actors.Capacity, error) {
	demand := Demand{forEngine + forRestart*len(passes.owned), forCompiler + forPinServer*len(passes.pins)}
	if passes.options.Settings.Twice {
		demand.EachCompiler += forPinServer * len(passes.pins)
	}
	if passes.plan.HasRuntimes() {
		demand.EachCompiler += forRuntime
	}
	capacity, err := demand.Capacity()
	if err != nil { // a lone compiler waits for one thing at a time
		capacity, err = Demand{forEngine, max(demand.EachCompiler, forCompiler+forRestart)}.Capacity()
		capacity = min(capacity, 1)
	}
	return actors.Capacity(capacity), err
}

// Capacity is how many compilers the engine may be given at once.
func (e *Engine) Capacity() int { return int(e.listener.Capacity) }

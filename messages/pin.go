package messages

import (
	"context"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// To the server actor of a PIN server, which serves one unit.
type (
	// PinStart asks for a new process. Any earlier one has been killed.
	PinStart struct {
		Obstacle *fault.Hit // a fault for that start to meet, if any
		Reply    chan<- PinStarted
	}
	// PinStarted answers PinStart.
	PinStarted struct {
		Process *pin.Server
		Hooks   []pin.Hook
		Life    context.Context   // ends with Abandon
		Abandon func(cause error) // kills the process, and ends any wait for it
		Err     error
	}
	// PinExited says that the process for a PinStart has been reaped.
	PinExited struct{ Reply chan<- PinStarted }
	// PinRetire says that no more processes will be asked for.
	PinRetire struct{}
)

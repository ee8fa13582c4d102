package pass

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Passing says where a function's parameters arrive and its result leaves.
type Passing struct {
	Params []Location // as in [ir.Func.Params]
	Result Location
}

// A Location is where one parameter or result is.
type Location struct {
	Indirect bool   // the parts hold its address, which the caller gives
	Parts    []Part // none for void, or for what takes no room
}

// A Part is some bytes of a value, in one register or on the stack.
type Part struct {
	Register     string // as in assembly: "rdi", "xmm0"; empty for the stack
	Stack        int64  // bytes from the start of the caller's argument area
	Offset, Size int64  // in the value
}

// String returns a text such as "rdi", "xmm0:rsi", "stack+8", "[rdi]" for an address, or "nowhere".
func (l Location) String() string {
	names := make([]string, len(l.Parts))
	for i, part := range l.Parts {
		if names[i] = part.Register; part.Register == "" {
			names[i] = fmt.Sprintf("stack%+d", part.Stack)
		}
	}
	switch text := strings.Join(names, ":"); {
	case text == "":
		return "nowhere"
	case l.Indirect:
		return "[" + text + "]"
	default:
		return text
	}
}

// Passing asks GCC how the target calls the function, as the pass got it. It
// returns nil if GCC cannot tell, as for an interrupt handler, or for a float
// when their registers are turned off. The pass must set Asks.
func (c *Context) Passing() (*Passing, error) {
	if err := c.mayAsk(); err != nil {
		return nil, err
	}
	got, err := c.call.Ask(&wire.Query{Questions: []*wire.Question{{Kind: wire.Question_PASSING, Function: subject(c.fn)}}})
	if err != nil {
		return nil, err
	}
	if len(got.Passings) != 1 {
		return nil, errors.New("got no answer on how the function is called")
	}
	answer := got.Passings[0]
	if answer.Result == nil {
		return nil, nil
	}
	passing := &Passing{Result: locationOf(answer.Result)}
	for _, param := range answer.Params {
		passing.Params = append(passing.Params, locationOf(param))
	}
	return passing, nil
}

func locationOf(w *wire.Location) Location {
	l := Location{Indirect: w.Indirect}
	for _, part := range w.Parts {
		l.Parts = append(l.Parts, Part{part.Reg, part.Stack, int64(part.Offset), int64(part.Size)})
	}
	return l
}

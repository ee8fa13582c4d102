package model

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// ErrUnknownCall says that a message is neither a call nor a completion.
var ErrUnknownCall = errors.New("it sent the unknown call")

// A Compiler is GCC, waiting in a hook.
type Compiler interface {
	Ask(*link.PinQuery) (*link.PinAnswer, error)
	// Print adds to the compiler's standard error.
	Print(text string)
}

// What the pass creates gets ids from here up; GCC's own are lower.
const firstNewID = 1 << 40

func isNewID(id uint64) bool { return id >= firstNewID }

// A Client answers the calls of one server for one unit.
type Client struct {
	Compiler Compiler
	Dialect  pin.Dialect
	made     uint64 // counts new ids over the whole unit, so that one from an earlier firing is invalid
}

// A Firing is one run of one hook. It fetches a function when it is first needed.
type Firing struct {
	*Client
	event *link.PinEvent

	// ShutDown is set once the pass has asked for the compiler to exit.
	ShutDown bool

	graph     []*link.PinNode // nil until fetched
	nodes     map[uint64]*link.PinNode
	fetched   []*function
	functions map[uint64]*function
	loops     map[uint64]*loop
	blocks    map[uint64]*block
	stmts     map[uint64]*stmt
	values    map[uint64]*link.PinValue
	types     map[uint64]*link.PinType
	typeTexts map[typeKey]string
	cached    map[uint64]bool // values that the server is sure to have

	shapes      map[string]uint64 // the types that the pass has named, by their text
	constants   map[constant]uint64
	currentDefs map[uint64]uint64
	newDefs     map[uint64][]uint64 // an SSA name's new definitions, until UpdateSSA
	assigned    map[uint64][]uint64 // a register variable's definitions by the pass
}

// Begin starts a firing.
func (c *Client) Begin(event *link.PinEvent) *Firing {
	return &Firing{
		Client: c, event: event, cached: map[uint64]bool{},
		functions: map[uint64]*function{}, loops: map[uint64]*loop{}, blocks: map[uint64]*block{}, stmts: map[uint64]*stmt{},
		values: map[uint64]*link.PinValue{}, types: map[uint64]*link.PinType{}, typeTexts: map[typeKey]string{},
		shapes: map[string]uint64{}, constants: map[constant]uint64{}, currentDefs: map[uint64]uint64{}, newDefs: map[uint64][]uint64{},
		assigned: map[uint64][]uint64{},
	}
}

// Answer carries out a call, and returns its result. PIN has no way to tell a
// pass of an error, so after one the firing cannot go on.
func (f *Firing) Answer(call pin.Message) (result pin.Message, err error) {
	handle := handlerOf(call.Attribute)
	if handle == nil {
		return result, fmt.Errorf("%w %.80q", ErrUnknownCall, call.Attribute)
	}
	if err := catchRefusal(func() { result = handle(f, call.Value) }); err != nil {
		return result, fmt.Errorf("%s %.200s: %w", call.Attribute, strings.Join(strings.Fields(call.Value), " "), err)
	}
	return result, nil
}

// Fetched counts the functions that the pass has looked into.
func (f *Firing) Fetched() int { return len(f.fetched) }

// Seen returns the numbers of the functions that the pass has looked into.
func (f *Firing) Seen() []uint32 {
	numbers := make([]uint32, len(f.fetched))
	for i, fn := range f.fetched {
		numbers[i] = fn.Number
	}
	return numbers
}

// A refusal is the error of a call. It is raised as a panic, because nearly every
// line of a handler can meet a bad id.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func catchRefusal(do func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case refusal:
			err = reason.error
		default:
			err = fmt.Errorf("internal error in gimbal: %v", reason)
		}
	}()
	do()
	return nil
}

func (f *Firing) newID() uint64 {
	f.made++
	return firstNewID + f.made
}

// ask has GCC answer a query, and records the values and types in the answer.
func (f *Firing) ask(query *link.PinQuery) *link.PinAnswer {
	answer, err := f.Compiler.Ask(query)
	if err != nil {
		panic(refusal{err})
	}
	if answer.Refusal != "" {
		refuse("%s", answer.Refusal)
	}
	for _, t := range answer.Types {
		if f.types[t.Id] != nil {
			clear(f.typeTexts) // a record has changed
		}
		f.types[t.Id] = t
	}
	for _, v := range answer.Values {
		f.values[v.Id] = v
		if v.IsDefault {
			f.stmts[v.Definition] = &stmt{PinStmt: &link.PinStmt{Id: v.Definition, Code: link.PinStmt_NOP}}
		}
	}
	return answer
}

func (f *Firing) askAbout(kind link.PinQuery_Kind, id number) *link.PinAnswer {
	return f.ask(&link.PinQuery{Kind: kind, A: uint64(id)})
}

func find[T any](table map[uint64]*T, what string, id number) *T {
	if table[uint64(id)] == nil {
		refuse("there is no %s with the id %d", what, id)
	}
	return table[uint64(id)]
}

func (f *Firing) loop(id number) *loop   { return find(f.loops, "loop", id) }
func (f *Firing) block(id number) *block { return find(f.blocks, "block", id) }
func (f *Firing) stmt(id number) *stmt   { return find(f.stmts, "statement", id) }

func (f *Firing) stmtOf(code link.PinStmt_Code, id number) *stmt {
	s := f.stmt(id)
	if s.Code != code {
		refuse("statement %d is not a %s", id, strings.ToLower(code.String()))
	}
	return s
}

// value also fetches what the server has seen only as an id: a chain, an SSA name's
// variable, an event's data, or a declaration from an earlier firing.
func (f *Firing) value(id number) *link.PinValue {
	if f.values[uint64(id)] == nil && id != 0 && !isNewID(uint64(id)) {
		f.askAbout(link.PinQuery_DESCRIBE, id)
	}
	return find(f.values, "value", id)
}

func (f *Firing) name(id number) *link.PinValue {
	v := f.value(id)
	if v.Code != link.PinValue_SSA {
		refuse("value %d is not an SSA name", id)
	}
	return v
}

func (f *Firing) function(id number) *function {
	if f.functions[uint64(id)] == nil {
		f.load(f.askAbout(link.PinQuery_FUNCTION, id).Function)
	}
	return f.functions[uint64(id)]
}

// current returns the function that the hook fired for. A hook for the whole
// unit has none, so the last one fetched is used; that may be nil.
func (f *Firing) current() *function {
	if f.event.Function != 0 {
		return f.function(number(f.event.Function))
	}
	if len(f.fetched) == 0 {
		return nil
	}
	return f.fetched[len(f.fetched)-1]
}

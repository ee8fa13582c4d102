package analysis

import "github.com/gimbal-gcc/gimbal/ir"

// A body is what [Check] needs of a function: its branches, accesses and calls, on
// numbered registers. It travels as JSON, so its names are short and its zeros left out.
type body struct {
	Params  []param    `json:",omitzero"`
	System  bool       `json:",omitzero"`
	Pointer bool       `json:",omitzero"` // it returns one
	Effects []string   `json:",omitzero"` // its annotations
	Globals []declared `json:",omitzero"`
	Type    string     `json:",omitzero"` // its signature, if its address is taken
	Word    int64      // the size of a pointer
	Files   []string
	Blocks  []block // each after its predecessors, except round a loop
}

type param struct {
	Name    string
	Effects []string `json:",omitzero"`
}

// The parameters that follow from no declaration.
const (
	resultParam = -1 // where a struct is returned to
	restParam   = -2 // all the variadic arguments
)

// A declared is a function or variable that a body refers to.
type declared struct {
	Key      Key
	Name     string   `json:",omitzero"` // of a function
	Called   bool     `json:",omitzero"`
	Pure     bool     `json:",omitzero"`
	Variadic bool     `json:",omitzero"`
	Effects  []string `json:",omitzero"`

	unique *declared // see run.unique
}

type block struct {
	Instrs []instr  `json:"i,omitzero"`
	On     operand  `json:"o,omitzero"` // what its edges test, or what it returns
	Test   int32    `json:"t,omitzero"` // the same for tests that are written alike, and negated for the opposite
	Edges  []edge   `json:"e,omitzero"`
	Live   []int32  `json:"l,omitzero"` // the registers that are needed after its phis, ascending
	Join   bool     `json:"j,omitzero"`
	Exit   bool     `json:"x,omitzero"` // it returns
	End    position `json:"p,omitzero"`
}

type edge struct {
	To     int     `json:"t"`
	When   numbers `json:"w,omitzero"`
	Thrown bool    `json:"x,omitzero"`
	Phis   []move  `json:"p,omitzero"`
}

type move struct {
	Dst     int32   `json:"d"`
	Src     operand `json:"s"`
	Counter bool    `json:"c,omitzero"` // it steps on each turn of a loop
}

type opcode uint8

const (
	opCompute opcode = iota // Math of two Args
	opIndex                 // Args[0] + Args[1]*Size
	opUnknown
	opAsm
	opErrno // after a call has failed
	opLoad
	opStore // Args[1] to Args[0]
	opCopy  // the data of an array or a struct, Args[1] to Args[0]
	opBlur  // something unknown is written to Args[0]
	opEnd   // of the life of the local Args[0]
	opCall  // of Args[0]
)

type instr struct {
	Op       opcode    `json:"o,omitzero"`
	Dst      int32     `json:"d,omitzero"` // a register from 1
	Args     []operand `json:"a,omitzero"`
	Result   operand   `json:"r,omitzero"` // of a call: where a struct is returned to
	Math     ir.Op     `json:"m,omitzero"`
	Type     string    `json:"t,omitzero"` // the signature of a call through a pointer
	Unsigned bool      `json:"u,omitzero"`
	Size     int64     `json:"s,omitzero"` // negative for a bit-field, and then unique among those of its byte
	Content  content   `json:"c,omitzero"`
	At       position  `json:"p,omitzero"`
}

// content is what a load or store moves.
type content uint8

const (
	holdsNumber content = iota
	holdsByte
	holdsVolatile
	holdsPointer
	holdsLink // a pointer to a node of a list or a tree
)

type operandKind uint8

const (
	isUnknown operandKind = iota
	isConstant
	isRegister
	isParam
	isLocal
	isGlobal
	isString
)

// An operand is a number or an address: Offset past what Kind and N name.
type operand struct {
	Kind   operandKind `json:"k,omitzero"`
	N      int32       `json:"n,omitzero"`
	Offset int64       `json:"o,omitzero"`
	Part   part        `json:"p,omitzero"`
	Last   bool        `json:"l,omitzero"` // the register is not needed again
	Text   string      `json:"t,omitzero"` // a string's; or an argument as the source might write it
	// Of a call's arguments only:
	Pointer  bool `json:"a,omitzero"`
	ReadOnly bool `json:"r,omitzero"`
	Link     bool `json:"i,omitzero"` // see holdsLink
}

// A part is the bytes of an object from part[0] up to part[1]: the field that a pointer
// points into. The zero part is the whole object.
type part [2]int64

func (p part) whole() bool { return p == part{} }

func (p part) covers(q part) bool { return p.whole() || !q.whole() && p[0] <= q[0] && q[1] <= p[1] }

func (p part) overlaps(q part) bool { return p.whole() || q.whole() || p[0] < q[1] && q[0] < p[1] }

// A position is an index in body.Files, a line and a column, and then those of the end, if known.
type position [5]int32

package callgraph

// The graph, in the form of its JSON. The keys are promised for good.

const formatVersion = 1

type graph struct {
	Version       int            `json:"version"`
	Complete      bool           `json:"complete"`
	Functions     []*function    `json:"functions"`
	Calls         []call         `json:"calls"`
	IndirectCalls []indirectCall `json:"indirect_calls"`
	Cycles        []*cycle       `json:"cycles"`
}

type place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

type function struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Symbol  string  `json:"symbol"`
	Linkage linkage `json:"linkage"`
	Unit    string  `json:"unit,omitempty"`
	place
	Aliases      []string `json:"aliases,omitempty"`
	AddressTaken bool     `json:"address_taken"`

	number int     // in graph.Functions
	units  []*unit // that have its body
	calls  []call
	cycle  *cycle
}

// A ref stands for a function by its id.
type ref struct{ *function }

func (r ref) MarshalText() ([]byte, error) { return []byte(r.ID), nil }

type call struct {
	Caller ref `json:"caller"`
	Callee ref `json:"callee"`
	place
	Ambiguous bool `json:"ambiguous,omitempty"`
}

type indirectCall struct {
	Caller ref    `json:"caller"`
	Type   string `json:"type"`
	place
}

// A cycle is a largest set of functions that all reach each other.
type cycle struct {
	Functions   []ref `json:"functions"`
	AcrossFiles bool  `json:"across_files"` // no one unit has all their bodies
}

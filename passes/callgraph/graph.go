package callgraph

// The graph. The keys of its JSON are promised for good.

type graph struct {
	*layout
	complete  bool
	functions []*function
	cycles    []*cycle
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
	Copies       int      `json:"copies,omitempty"`
	Programs     []string `json:"programs,omitempty"`
	System       bool     `json:"system,omitempty"`
	Truncated    bool     `json:"truncated,omitempty"`

	number      int // in the whole build's graph
	definitions []*definition
	units       []int // that have its body, ascending
	knownImages []image
	indirect    []indirectCall
	calls       []*call
}

// A ref stands for a function by its id.
type ref struct{ *function }

func (r ref) MarshalText() ([]byte, error) { return []byte(r.ID), nil }

type call struct {
	Caller ref `json:"caller"`
	Callee ref `json:"callee"`
	place
	Ambiguous bool     `json:"ambiguous,omitempty"`
	Programs  []string `json:"programs,omitempty"`
	Via       string   `json:"via,omitempty"`

	images  []image // that make it; nil for all that have the caller
	inCycle bool
}

type indirectCall struct {
	Caller ref    `json:"caller"`
	Type   string `json:"type"`
	place
}

// A cycle is a largest set of functions that all reach each other in one image.
type cycle struct {
	Functions   []ref `json:"functions"`
	AcrossFiles bool  `json:"across_files"` // no one unit has all their bodies

	calls map[*function][]*call // that stay in it
}

package ir

// A slab hands out parts of one allocation, since a function has thousands of small objects.
type slab[T any] struct{ chunk []T }

// take returns n zero values, which an append does not write beyond.
func (s *slab[T]) take(n int) []T {
	s.reserve(n)
	used := len(s.chunk)
	s.chunk = s.chunk[:used+n]
	return s.chunk[used : used+n : used+n]
}

func (s *slab[T]) reserve(n int) {
	if n > cap(s.chunk)-len(s.chunk) {
		s.chunk = make([]T, 0, max(n, 2*cap(s.chunk)))
	}
}

// reset takes back all that the slab has handed out.
func (s *slab[T]) reset() {
	clear(s.chunk)
	s.chunk = s.chunk[:0]
}

func (s *slab[T]) clone(list []T) []T {
	own := s.take(len(list))
	copy(own, list)
	return own
}

// slabs holds all that a decoded function is made of.
type slabs struct {
	values       slab[Value]
	instrs       slab[Instr]
	blocks       slab[Block]
	edges        slab[Edge]
	variables    slab[Variable]
	valueLists   slab[*Value]
	blockLists   slab[*Block]
	edgeLists    slab[*Edge]
	ids          slab[uint32]
	sourceStmts  slab[sourceStmt]
	stmtDetails  slab[stmtDetails]
	sourceBlocks slab[sourceBlock]
	sourceEdges  slab[sourceEdge]
}

func (s *slabs) reset() {
	for _, each := range [...]interface{ reset() }{
		&s.values, &s.instrs, &s.blocks, &s.edges, &s.variables, &s.valueLists, &s.blockLists, &s.edgeLists,
		&s.ids, &s.sourceStmts, &s.stmtDetails, &s.sourceBlocks, &s.sourceEdges,
	} {
		each.reset()
	}
}

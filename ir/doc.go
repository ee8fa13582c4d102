// Package ir is GCC's GIMPLE in SSA form, as a pass sees and changes it.
//
// A [Func] is a graph of [Block]s joined by [Edge]s. A block holds phis and then
// other [Instr]s, whose operands are [Value]s. A value is a register, assigned
// exactly once; a constant; or a place in memory, which only loads, stores,
// calls and asms touch. This loop:
//
//	int sum(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
//
// has the text form:
//
//	b2:  // from b1, b3
//	  s_4: i32 = phi b1: 0, b3: s_9
//	  i_5: i32 = phi b1: 0, b3: i_10
//	  if lt i_5, n_2 -> true b3, false b4
//
// for its header. Identity is the pointer; names and numbers are for people.
//
// Nothing that GCC has is refused or dropped. What this package does not model
// is opaque: its registers and effects are known, and it can be moved and
// copied. Debug statements, labels and virtual operands are hidden, and gimbal
// keeps them right.
//
// Reading costs no round trip to GCC: [Value.Uses], [Func.Dominators],
// [Func.Loops] and [Loop.Count] are computed here, and again after an edit if
// asked for again. [Trace] finds the base and the offset of a place or a pointer.
// An [Editor] changes a function, and its [Builder]s add code. [Func.Verify] holds
// the rules that the result must meet.
//
// A [Module] holds all the functions of a unit, with its call graph. A
// [ModuleEditor] adds functions to it, and clones them with other signatures.
//
// [NewUnit], [Unit.AddTables], [Edit], [EditModule] and the methods that decode,
// make and apply patches are for gimbal's own drivers, and so are marked as
// deprecated. A pass needs none of them.
//
// This is no front end: there are no macros, comments or templates in it, and
// it cannot make a function from source.
package ir

package pin_test

// Edits that give calls and phis their results, and edits around statements that throw.

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func resultScripts() map[string]script {
	return map[string]script{
		"results":    {hooks: []string{"2 1 0"}, run: func(c *caller) { editResults(c, resultEdits()[c.name()]) }},
		"bad result": {hooks: []string{"2 1 0"}, run: editResultBadly},
		"new exits":  {hooks: []string{"2 1 0"}, run: addExits},
		"throwing":   {hooks: []string{"2 1 0"}, run: editThrowing},
	}
}

func cppProject(t *testing.T, script, name string, compiler testenv.Compiler) *project {
	t.Helper()
	r := newProject(t, script, map[string]string{"a.cpp": testenv.ReadFile(t, "testdata/"+name)})
	r.cc, r.flags = compiler.For("a.cpp"), []string{"--retries", "0"}
	return r
}

func TestResults(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := cppProject(t, "results", "results.cpp", compiler)
		r.compile("-g", "a.cpp").OK()
		r.prints("2 4 6 4 8 41 04\n15 -1 18 2 21 6 2\n16 18 30 -2 11 12 13 2 3 end")
		testenv.Equal(t, "the number changed", r.Report().Passes[0].Changed, len(resultEdits()))
	})
}

// A resultEditor knows the values that results.cpp shows.
type resultEditor struct {
	*editor
	x, element, member, kept node
	old                      node // the function's own call
}

func editResults(c *caller, edit func(*resultEditor)) {
	if edit == nil {
		return
	}
	e := &resultEditor{editor: newEditor(c)}
	for _, op := range e.body.ops("assign") {
		switch target := op.input(0); {
		case target.declName() == "never" && op.input(1).at("ssaParmDecl").text() == "1":
			e.b = op.input(1)
		case target.declName() == "spare":
			e.kept = op.input(1)
		case target.at("defCode").text() == "5" && e.element.v == nil:
			e.element = target
		case target.at("defCode").text() == "12":
			e.member = target
		}
	}
	locals := c.call("GetFuncDecls", "funcId", c.function).list("")
	e.x = locals[slices.IndexFunc(locals, func(n node) bool { return n.declName() == "x" })]
	for _, op := range e.body.ops("call") {
		if !strings.HasPrefix(op.at("callee").text(), "__") {
			e.old = op
		}
	}
	edit(e)
}

func (e *resultEditor) setResult(call, to node) {
	e.call("SetLhsInCallOp", "callId", call, "lhsId", to)
}

func (e *resultEditor) twice(to, arg node) {
	e.setResult(e.call("CreateCallOp", "blockId", e.block, "funcId", e.addresses[0], "argIds", []node{arg}), to)
}

// atStart runs an edit in a new first block.
func atStart(edit func(*resultEditor)) func(*resultEditor) {
	return func(e *resultEditor) {
		e.open(e.entry())
		edit(e)
		e.goOn(e.next)
	}
}

// blockSetting returns the block that stores to a variable.
func (e *resultEditor) blockSetting(variable string) node {
	return e.body.blocks()[slices.IndexFunc(e.body.blocks(), func(b node) bool {
		return slices.ContainsFunc(b.ops("assign"), func(op node) bool { return op.input(0).declName() == variable })
	})]
}

func (e *resultEditor) outAtEnd(value node) {
	e.call("CreateAssignOp", "blockId", e.blockSetting("done"), "exprCode", 12, "argIds", []node{e.out, value})
}

// phiOf makes a phi from a variable, which passes a on to out.
func (e *resultEditor) phiOf(variable node) {
	phi := e.call("CreatePhiOp", "argId", variable, "blockId", e.block)
	e.call("AddArgInPhiOp", "phiId", phi, "argId", e.a, "predId", e.entry(), "succId", e.block)
	result := e.call("GetResultFromPhi", "id", phi)
	want("the phi's result", []any{result.at("defCode").v, result.at("nameVarId").v, result.at("definingId").v}, []string{"2", variable.id(), phi.id()})
	e.assign(12, e.out, result)
}

func resultEdits() map[string]func(*resultEditor) {
	toOut := func(e *resultEditor) { e.setResult(e.old, e.out) }
	return map[string]func(*resultEditor){
		"old_to_name": func(e *resultEditor) {
			name := e.call("CreateSSAOp", "type", e.integer)
			e.setResult(e.old, name)
			e.outAtEnd(name)
		},
		"old_to_global":       toOut,
		"old_to_element":      func(e *resultEditor) { e.setResult(e.old, e.element) },
		"old_to_member":       func(e *resultEditor) { e.setResult(e.old, e.member) },
		"old_to_local":        func(e *resultEditor) { e.setResult(e.old, e.x); e.outAtEnd(e.x) },
		"old_to_struct":       func(e *resultEditor) { e.setResult(e.old, e.kept) },
		"old_to_other_struct": func(e *resultEditor) { e.setResult(e.old, e.kept) },
		"throwing_to_global":  toOut,
		"throwing_before_phi": toOut,
		"throwing_to_local": atStart(func(e *resultEditor) {
			e.assign(12, e.x, e.b) // which the handler must still see
			e.setResult(e.old, e.x)
			e.outAtEnd(e.x)
		}),
		"new_to_global": atStart(func(e *resultEditor) { e.twice(e.out, e.a) }),
		"new_to_local":  atStart(func(e *resultEditor) { e.twice(e.x, e.a); e.call("UpdateSSA"); e.assign(12, e.out, e.x) }),
		"new_to_parameter": atStart(func(e *resultEditor) {
			parameter := e.call("ConfirmValue", "valId", e.a.at("nameVarId"))
			e.twice(parameter, parameter)
			e.assign(0, e.out, parameter, e.a)
		}),
		"new_from_global": atStart(func(e *resultEditor) { e.twice(e.out, e.out) }),
		"phi_of_local":    atStart(func(e *resultEditor) { e.phiOf(e.x) }),
		"phi_of_global":   atStart(func(e *resultEditor) { e.phiOf(e.out) }),
		"phi_of_memory": atStart(func(e *resultEditor) {
			memory := e.call("GetGimpleVuse", "opId", e.body.ops("assign")[0]).at("nameVarId")
			phi := e.call("CreatePhiOp", "argId", memory, "blockId", e.block)
			want("a phi of memory is virtual", e.call("IsVirtualOperand", "id", e.call("GetResultFromPhi", "id", phi)), 1)
			e.assign(12, e.out, e.a)
		}),
		"local_on_one_path": atStart(func(e *resultEditor) { // x = a; if (a < b) x = twice(x); out = x;
			less, join := e.newBlock(e.block), e.newBlock(e.block)
			e.assign(12, e.x, e.a)
			e.call("CreateCondOp", "blockId", e.block, "condCode", 0, "lhsId", e.x, "rhsId", e.b, "tbaddr", less, "fbaddr", join)
			e.block = less
			e.twice(e.x, e.x)
			e.goOn(join)
			e.block = join
			e.assign(12, e.out, e.x)
		}),
	}
}

// badResults has for each function a wrong edit, and what gimbal says of it.
func badResults() map[string]struct {
	cause string
	edit  func(*resultEditor)
} {
	return map[string]struct {
		cause string
		edit  func(*resultEditor)
	}{
		"before_asm":    {"register variable", func(e *resultEditor) { e.block = e.blockSetting("cleanups"); e.twice(e.out, e.a) }},
		"void_call":     {"it returns nothing that", func(e *resultEditor) { e.setResult(e.old, e.out) }},
		"old_to_name":   {"of type f64, could take", func(e *resultEditor) { e.setResult(e.old, e.call("CreateSSAOp", "type", parse(`{"id":"14"}`))) }},
		"old_to_global": {"of type struct wide, could take", func(e *resultEditor) { e.setResult(e.old, e.kept) }},
		"new_to_local":  {"reads the variable x, which GCC keeps in SSA names", atStart(func(e *resultEditor) { e.twice(e.x, e.x) })},
		"phi_of_local":  {"is not an SSA name, nor a scalar variable", atStart(func(e *resultEditor) { e.phiOf(e.kept) })},
	}
}

func editResultBadly(c *caller) { editResults(c, badResults()[c.name()].edit) }

func TestBadResultsChangeNothing(t *testing.T) {
	t.Parallel()
	r := cppProject(t, "bad result", "results.cpp", testenv.GCC(t))
	r.flags = append(r.flags, "--on-failure", "skip")
	result := r.compile("-c", "a.cpp").OK()
	for name, bad := range badResults() {
		result.Says("failed on function '"+name+"'", bad.cause)
	}
	r.leavesAlone("a.cpp")
}

func TestEditsAroundWhatThrows(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := cppProject(t, "throwing", "throwing.cpp", compiler)
		r.compile("-fnon-call-exceptions", "a.cpp").OK().Says("call: no terminator after risky\n", "only_throws: a fallthrough after __cxa_throw\n",
			"shared_handler: a fallthrough after __cxa_throw\n", "load: a fallthrough after a load\n", "three_ways: a fallthrough after risky\n")
		r.prints("7+ -1- 4+ 5+ 6+ 8+ 4+ -2- end")
	})
}

// editThrowing splits the way on after each statement of throwing.cpp that may throw, and sets out there.
func editThrowing(c *caller) {
	name := c.name()
	if name == "main" || name == "risky" {
		return
	}
	e := newEditor(c)
	for _, from := range e.body.blocks() {
		ops := from.ops("")
		last, shown := ops[len(ops)-1], "no terminator"
		if len(ops) > 1 && len(from.ops("fallthrough")) > 0 {
			last, shown = ops[len(ops)-2], "a fallthrough"
		}
		what := last.at("callee").text()
		if last.input(1).at("defCode").text() == "0" {
			what = "a load"
		} else if what != "risky" && what != "__cxa_throw" {
			continue
		}
		fmt.Printf("%s: %s after %s\n", name, shown, what)
		if shown == "a fallthrough" {
			e.open(from)
		} else {
			e.openAfterCall(from)
		}
		e.assign(12, e.out, e.constant(e.integer, 1))
		e.goOn(e.next)
	}
}

// openAfterCall is open for a block without a terminator. Of the blocks that it
// dominates, its successor is the one that is neither a landing pad nor a join.
func (e *editor) openAfterCall(from node) {
	for _, b := range e.body.blocks() {
		if len(b.ops("label")) == 0 && e.call("GetImmediateDominator", "dir", 1, "bbaddr", b).text() == from.id() && len(b.ops("assign")) > 0 && len(b.ops("phi")) == 0 {
			e.next = b
		}
	}
	e.block = e.newBlock(from)
	e.call("RemoveEdge", "src", from, "dest", e.next)
	e.call("CreateFallthroughOp", "address", from, "destaddr", e.block)
}

func TestNewCallsThatThrowOrNeverReturn(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := cppProject(t, "new exits", "exits.cpp", compiler)
		r.compile("-g", "a.cpp").OK()
		r.prints("1:2 ~0:-2 ~0:-3 ~2:3 0:-4 ~0:-1 ~0:5 left 6")
	})
}

// addExits calls the function that each one in exits.cpp shows, with a for its argument and out for
// any result. It does so just before the call of work, or without one, at the start.
func addExits(c *caller) {
	if !strings.HasPrefix(c.name(), "subject_") {
		return
	}
	e := newEditor(c)
	from := e.entry()
	for _, b := range e.body.blocks() {
		if slices.ContainsFunc(b.ops("assign"), func(op node) bool { return op.input(0).declName() == "here" }) {
			from = b
		}
	}
	e.open(from)
	call := e.call("CreateCallOp", "blockId", e.block, "funcId", e.addresses[0], "argIds", []node{e.a})
	if strings.HasSuffix(c.name(), "_check") {
		e.call("SetLhsInCallOp", "callId", call, "lhsId", e.out)
	}
	if !strings.HasSuffix(c.name(), "_leave") {
		e.goOn(e.next)
	}
}

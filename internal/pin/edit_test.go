package pin_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const edited = "15 11 26 2 13 15 15 0 52 3 0 0 1 1 0 1 30 -1 012345678910 13 9 12 13 13"

func editScripts() map[string]script {
	return map[string]script{
		"edits":         {hooks: []string{"2 1 0"}, run: editByName},
		"late edits":    {hooks: []string{"4 1 0"}, run: editByName},
		"loop edits":    {hooks: []string{"3 1 2"}, run: editByName},
		"unit edits":    {hooks: []string{"7"}, run: editAllAt(0)},
		"bad edit":      {hooks: []string{"2 1 0"}, run: editBadly},
		"edit at cfg":   {hooks: []string{"0 1 0"}, run: addBlock},
		"edit at 6":     {hooks: []string{"6"}, run: editFirstFunction},
		"second 6":      {hooks: []string{"6"}, run: editAllAt(1)},
		"edit past IPA": {hooks: []string{"5"}, run: editFirstFunction},
	}
}

func TestEdits(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := newProject(t, "edits", testdata(t, "edit.c"))
		r.cc = compiler.CC
		r.compile("-g", "a.c").OK().Says(" = add (_")
		r.prints(edited)
		r.counts(22, 20, 0)
	})
}

func TestEditsElsewhere(t *testing.T) {
	for name, args := range map[string][]string{"late edits": {"-flto"}, "loop edits": {"-g"}, "unit edits": {"-O0"}, "second 6": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newProject(t, name, testdata(t, "edit.c"))
			r.compile(append(args, "a.c")...).OK()
			r.prints(edited)
		})
	}
}

// editAllAt edits every function in one firing, counted from 0.
func editAllAt(firing int) func(*caller) {
	return func(c *caller) {
		if c.firings != firing {
			return
		}
		for _, id := range c.call("GetFunctionIDs").list("ID") {
			c.function = id.id()
			editByName(c)
		}
	}
}

// An editor adds code in a new block on an edge.
type editor struct {
	*caller
	body, block, next node
	a, b, out         node
	addresses         []node // of cells and digits
	integer           node   // the type
}

func (e *editor) open(from node) {
	e.next = from.ops("fallthrough")[0].at("destaddr")
	e.block = e.newBlock(from)
	e.call("RedirectFallthroughTarget", "src", from, "dest", e.block)
}

func (e *editor) newBlock(after node) node {
	return e.call("CreateBlock", "funcaddr", e.function, "bbaddr", after)
}

func (e *editor) goOn(to node) { e.call("CreateFallthroughOp", "address", e.block, "destaddr", to) }

func (e *editor) assign(code any, operands ...node) node {
	return e.call("CreateAssignOp", "blockId", e.block, "exprCode", code, "argIds", operands)
}

func (e *editor) compute(typ node, code any, operands ...node) node {
	name := e.call("CreateSSAOp", "type", typ)
	e.assign(code, append([]node{name}, operands...)...)
	return name
}

func (e *editor) constant(typ node, n int64) node {
	return e.call("CreateConstOp", "type", typ, "value", n)
}

func newEditor(c *caller) *editor {
	e := &editor{caller: c, body: c.body(), integer: parse(`{"id":"10","signed":"1","width":"32"}`)}
	for _, op := range e.body.ops("assign") {
		switch op.input(0).declName() {
		case "out":
			e.out, e.a = op.input(0), op.input(1)
		case "never":
			e.b = op.input(1)
		case "sink":
			e.addresses = append(e.addresses, op.input(1))
		}
	}
	return e
}

func (e *editor) entry() node { return e.body.blocks()[len(e.body.blocks())-1] }

func editByName(c *caller) {
	name := c.name()
	if name == "main" || name == "digits" {
		return
	}
	e := newEditor(c)
	if name == "repair" {
		e.repair()
		return
	}
	e.open(e.entry())
	unsigned64, unsigned8 := parse(`{"id":"6"}`), parse(`{"id":"3"}`)
	pointer := parse(`{"id":"16","elemConst":"0","elementType":{"type":{"id":"10"}}}`)
	var result node
	switch {
	case strings.HasPrefix(name, "op"):
		result = e.compute(e.integer, name[2:], e.a, e.b)
	case strings.HasPrefix(name, "if"):
		result = e.choose(name[2:])
	case name == "memory": // cells[3] = a, and then cells[2]
		at := func(base node, offset int64) node {
			return e.call("BuildMemRef", "baseId", base, "offsetId", e.constant(pointer, offset), "type", node{map[string]any{"type": e.integer.v}})
		}
		e.assign(12, at(e.addresses[0], 12), e.a)
		load := at(e.compute(pointer, 3, e.addresses[0], e.constant(unsigned64, 12)), -4)
		want("new memory may alias", e.call("RefsMayAlias", "id1", load, "id2", e.out, "flag", 1), 1)
		result = e.compute(e.integer, 12, load)
	case name == "constants":
		want("a constant that wraps", e.constant(unsigned8, 257).at("value"), 1)
		result = e.compute(e.integer, 11, e.compute(unsigned64, 12, e.constant(unsigned64, -1)))
	default: // with more than ten arguments, which the original puts out of order
		var args []node
		for i := range int64(11) {
			args = append(args, e.constant(e.integer, i))
		}
		result = e.call("CreateSSAOp", "type", e.integer)
		call := e.call("CreateCallOp", "blockId", e.block, "funcId", e.addresses[1], "argIds", args)
		e.call("SetLhsInCallOp", "callId", call, "lhsId", result)
		want("the new call's callee", e.call("GetCallOp", "id", call).at("callee"), "digits")
	}
	store := e.assign(12, e.out, result)
	e.goOn(e.next)
	want("a new store's definition is virtual", e.call("IsVirtualOperand", "id", e.call("GetGimpleVdef", "opId", store)), 1)
	want("the users of a new name", texts(e.call("GetImmUseStmts", "varId", result).list("ID"), "id"), []string{store.id()})
	e.call("DebugBlock", "bbAddr", e.block)
}

// choose makes a diamond that yields whether a compares so with b.
func (e *editor) choose(code string) node {
	yes, no, join := e.newBlock(e.block), e.newBlock(e.block), e.newBlock(e.block)
	e.call("CreateCondOp", "blockId", e.block, "condCode", code, "lhsId", e.a, "rhsId", e.b, "tbaddr", yes, "fbaddr", no)
	result := e.call("CreateSSAOp", "type", e.integer)
	phi := e.call("CreatePhiOp", "argId", result, "blockId", join)
	for n, from := range []node{no, yes} {
		e.block = from
		e.goOn(join)
		e.call("AddArgInPhiOp", "phiId", phi, "argId", e.constant(e.integer, int64(n)), "predId", from, "succId", join)
	}
	e.block = join
	return result
}

// repair adds 3 to x where b is set. Its later uses then need a phi that the pass does not make.
func (e *editor) repair() {
	assigns := e.body.ops("assign")
	x := assigns[slices.IndexFunc(assigns, func(op node) bool { return op.at("exprCode").text() == "2" })].input(0)
	from := e.body.blocks()[slices.IndexFunc(e.body.blocks(), func(b node) bool {
		return slices.ContainsFunc(b.ops("assign"), func(op node) bool { return op.input(0).declName() == "never" })
	})]
	e.open(from)
	first := e.block
	sum := e.compute(e.integer, 0, x, e.constant(e.integer, 3))
	e.block = e.newBlock(first)
	e.call("CreateFallthroughOp", "address", first, "destaddr", e.block)
	phi := e.call("CreatePhiOp", "argId", 0, "blockId", e.block)
	e.call("CreateNewDef", "valueId", x, "opId", phi, "defId", 0)
	e.call("AddArgInPhiOp", "phiId", phi, "argId", sum, "predId", first, "succId", e.block)
	e.goOn(e.next)
	before := len(e.call("GetAllPhiOpInsideBlock", "bbAddr", e.next).list("operation"))
	e.call("UpdateSSA")
	want("the phis at the join", len(e.call("GetAllPhiOpInsideBlock", "bbAddr", e.next).list("operation")), before+1)
	want("the users of x", len(e.call("GetImmUseStmts", "varId", x).list("ID")), 2)
}

func editFirstFunction(c *caller) {
	c.function = c.call("GetFunctionIDs").at("ID0").id()
	addBlock(c)
}

func addBlock(c *caller) {
	e := newEditor(c)
	e.open(e.entry())
	e.goOn(e.next)
}

// badEdits go in a new block of the function op0, which is then given its way on.
func badEdits() map[string]func(*editor) {
	field := func(e *editor) node { return e.call("MakeNode", "defCode", 7) }
	return map[string]func(*editor){
		`the unknown call "Frobnicate"`:       func(e *editor) { e.call("Frobnicate") },
		"there is no block with the id 12345": func(e *editor) { e.call("DeleteBlock", "bbaddr", 12345) },
		"there is no value with the id":       func(e *editor) { e.call("ConfirmValue", "valId", e.next) },
		"there is no value with the id 0":     func(e *editor) { e.raw("GetDeclSourceLine", "0") },
		"bad parameters":                      func(e *editor) { e.raw("GetHeader", `{"loopId":"x"}`) },
		"dir is 1 or 2, not 3":                func(e *editor) { e.call("GetImmediateDominator", "dir", 3, "bbaddr", e.next) },
		"with the code 13":                    func(e *editor) { e.assign(13, e.out, e.a) },
		"takes 3 values":                      func(e *editor) { e.assign(0, e.out, e.a) },
		"which nothing defines":               func(e *editor) { e.assign(12, e.out, e.call("CreateSSAOp", "type", e.integer)) },
		"leave 'op0' invalid":                 func(e *editor) { e.compute(parse(`{"id":"14"}`), 0, e.a, e.b) },
		"has no successor":                    func(e *editor) { dead := e.newBlock(e.block); e.goOn(dead); e.block = e.newBlock(dead) },
		"has no argument from block":          func(e *editor) { e.call("CreatePhiOp", "argId", e.call("CopySSAOp", "id", e.a), "blockId", e.block) },
		"only what MakeNode":                  func(e *editor) { e.call("SetDeclType", "newfieldId", e.out, "fieldId", field(e)) },
		"would be a cycle":                    func(e *editor) { f := field(e); e.call("SetDeclChain", "newfieldId", f, "fieldId", f) },
	}
}

func editBadly(c *caller) {
	fmt.Println("reached", c.name())
	if c.name() == "op0" {
		e := newEditor(c)
		e.open(e.entry())
		e.assign(12, e.out, e.b)
		badEdits()[os.Getenv("BAD")](e)
		e.goOn(e.next)
	}
}

const twoFunctions = "int out; volatile int never;\nvoid op0(int a, int b) { if (never) { out = a; never = b; } }\nint main(void) { return 0; }\n"

func TestBadEditsChangeNothing(t *testing.T) {
	for cause := range badEdits() {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := newProject(t, "bad edit", map[string]string{"a.c": twoFunctions})
			r.Env, r.flags = append(r.Env, "BAD="+cause), []string{"--on-failure", "skip", "--retries", "0"}
			r.compile("-c", "a.c").OK().Says("failed on function 'op0', and is skipped there", cause, "reached main")
			r.leavesAlone("a.c")
			r.counts(1, 0, 1)
		})
	}
}

func TestEditsWhereNoneIsSafe(t *testing.T) {
	for script, cause := range map[string]string{
		"edit at cfg": "it is not in SSA form here", "edit past IPA": "plans for inlining", "edit at 6": "first firing of point 6; edit it at point 7",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			newProject(t, script, map[string]string{"a.c": twoFunctions}).compile("-c", "a.c").Fails().Says("error: gimbal: pass 'pin:pin_server' failed", cause)
		})
	}
}

func TestMixedWithOtherPasses(t *testing.T) {
	t.Parallel()
	r := newProject(t, "edits", testdata(t, "edit.c"))
	// The one new call is seen by the pass that comes after the server, and only by that.
	r.Gimbal("run", "--report", "report.json", "--pass", "forbid-calls,names=digits,at=after:ssa", "--pass", r.pass(),
		"--pass", "forbid-calls,names=digits,at=after:ssa", "--pass", "split-critical-edges", "--", r.cc, "-O2", "-fchecking", "a.c").OK()
	r.prints(edited)
	passes := r.Report().Passes
	testenv.Equal(t, "the findings", fmt.Sprint(passes[0].Findings, passes[2].Findings, passes[1].Changed), "0 1 20")
}

package pin_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func readScripts() map[string]script {
	return map[string]script{
		"declarations": {hooks: []string{"0", "1", "3", "4", "12"}, run: readDeclarations()},
		"function":     {hooks: []string{"4 1 0"}, run: readFunction},
		"no points-to": {hooks: []string{"2 1 0"}, run: readEarlyPointers},
		"everything":   {hooks: []string{"3", "4", "5", "7", "8", "9", "10", "0 1 1", "0 1 0", "2 1 0", "1 0 0", "5 1 0"}, run: readEverything},
	}
}

func TestDeclarations(t *testing.T) {
	t.Parallel()
	r := newProject(t, "declarations", testdata(t, "read.c"))
	// GCC collects its garbage at every chance, and an id must outlast that.
	r.compile("-c", "a.c", "--param=ggc-min-expand=0", "--param=ggc-min-heapsize=0").OK().Says(
		"include a.c\n", "/stddef.h\n",
		"0 point a.c:2:8 [x y] 64\n", "1 total a.c:3:5 [] 32\n", "1 origin a.c:4:14 [x y] 64\n", "3 walk a.c:7:31",
		"later: origin, of type 17\n", "steps = [4 5 6]\n")
}

func TestDeclarationsInCPlusPlus(t *testing.T) {
	t.Parallel()
	r := newProject(t, "declarations", map[string]string{"a.cpp": `
template <class T> struct box { T item[sizeof(T)]; auto get() { return [this] { return item[0]; }; } };
struct point { int x, y; };
struct point origin;
int walk() { struct point *p = &origin; return box<int>{}.get()() + p->x; }`})
	r.compile("-c", "a.cpp", "-w").OK().Says("0 box a.cpp:2:27 [item] 0\n", "1 origin a.cpp:4:14 [x y] 64\n", "later: origin")
	r.leavesAlone("a.cpp", "-w")
}

func readDeclarations() func(*caller) {
	var kept string
	return func(c *caller) {
		id := c.call("GetInjectDataAddress").at("integerData").text()
		switch c.point {
		case "12":
			fmt.Println("include", c.call("GetIncludeFile").at("stringData").text())
		case "4":
			want("the event's data", id, 0)
			fmt.Printf("later: %s, of type %s\n", c.call("ConfirmValue", "valId", kept).declName(), c.call("GetDeclType", "declId", kept).at("type").id())
			for _, decl := range c.call("GetFuncDecls", "funcId", c.call("GetFunctionIDs").at("ID0")).list("") {
				if decl.declName() == "steps" {
					fmt.Println("steps =", texts(decl.at("initial", "val").list(""), "value"))
				}
			}
		default:
			name := c.raw("VariableName", id).at("stringData").text()
			if name == "origin" {
				kept = id
			}
			fmt.Printf("%s %s %s:%s:%s %v %s\n", c.point, name, c.raw("GetDeclSourceFile", id).at("stringData").v,
				c.raw("GetDeclSourceLine", id).at("integerData").v, c.raw("GetDeclSourceColumn", id).at("integerData").v,
				texts(c.call("GetFields", "declId", id).list(""), "name", "str"), c.call("GetDeclTypeSize", "declId", id).at("integerData").v)
		}
	}
}

func texts(nodes []node, path ...string) (all []string) {
	for _, n := range nodes {
		all = append(all, n.at(path...).text())
	}
	return all
}

func TestFunction(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, compiler testenv.Compiler) {
		r := newProject(t, "function", testdata(t, "read.c"))
		r.cc = compiler.CC
		r.compile("-c", "a.c").OK().Says("all is as expected", "<bb ", "other (given_")
		r.leavesAlone("a.c")
	})
}

func readFunction(c *caller) {
	body := c.body()
	want("all functions", texts(c.call("GetAllFunc").list("FunctionOp"), "attributes", "funcName"), "[walk]")
	loop := c.call("GetLoopsFromFunc", "funcId", c.function).at("loopOp0")
	want("the loop", c.call("GetLoopById", "loopId", loop), loop.v)
	header := c.call("GetHeader", "loopId", loop)
	c.call("DebugBlock", "bbAddr", header)

	c.call("CalDominanceInfo", "dir", 1, "funcId", c.function)
	want("dominators are there", c.call("IsDomInfoAvailable"), 1)
	c.call("CalDominanceInfo", "dir", 2, "funcId", c.function)
	exit := c.call("GetLoopExits", "loopId", loop).at("edge0")
	want("the post-dominator of the loop's last block", c.call("GetImmediateDominator", "dir", 2, "bbaddr", exit.at("src")), exit.at("dest").v)
	for _, block := range body.blocks() {
		if len(block.ops("")) == len(block.ops("fallthrough"))+len(block.ops("ret")) {
			continue // perhaps the entry or the exit
		}
		for _, dir := range []int{1, 2} {
			want("a recomputed dominator", c.call("RecomputeDominator", "dir", dir, "bbaddr", block), c.call("GetImmediateDominator", "dir", dir, "bbaddr", block).v)
		}
	}

	call := body.ops("call")[0]
	want("the call", c.call("GetCallOp", "id", call), call.v)
	defs := c.call("GetSsaDefOperand", "opId", call).list("Value")
	want("what defines the call's result", texts(defs, "definingId"), []string{call.id()})
	want("its definitions", c.call("GetPhiOrStmtDef", "opId", call).at("Value0"), defs[0].v)
	want("its uses", texts(c.call("GetPhiOrStmtUse", "opId", call).list("Value"), "id"), []string{call.input(0).id()})
	users := c.call("GetImmUseStmts", "varId", defs[0]).list("ID")
	product := slices.IndexFunc(body.ops("assign"), func(op node) bool { return op.at("exprCode").text() == "2" })
	want("the users of its result", texts(users, "id"), []string{body.ops("assign")[product].id()})

	memory := c.call("GetGimpleVuse", "opId", call)
	want("its virtual use is virtual", c.call("IsVirtualOperand", "id", memory), 1)
	for _, phi := range c.call("GetAllPhiOpInsideBlock", "bbAddr", header).list("operation") {
		want("a phi", c.call("GetPhiOp", "id", phi), phi.v)
		uses, defs := 2, 1
		if phi.id() == memory.at("definingId").text() {
			uses, defs = 0, 0
		}
		want("its uses", len(c.call("GetPhiOrStmtUse", "opId", phi).list("Value")), uses)
		want("its definitions", len(c.call("GetPhiOrStmtDef", "opId", phi).list("Value")), defs)
	}

	one, two, given, first := pointers(c, body)
	want("one may point to first", c.call("PTIncludesDecl", "ptrId", one, "declId", first), 1)
	want("two may point to first", c.call("PTIncludesDecl", "ptrId", two, "declId", first), 0)
	want("one and two may meet", c.call("PTsIntersect", "ptrId_1", one, "ptrId_2", two), 1)
	want("one and given may meet", c.call("PTsIntersect", "ptrId_1", one, "ptrId_2", given), 0)
	fmt.Println("all is as expected")
}

// pointers returns those that read.c stores through, and its variable "first".
func pointers(c *caller, body node) (one, two, given, first node) {
	var bases []node
	for _, op := range body.ops("assign") {
		if op.input(0).at("defCode").text() == "0" {
			bases = append(bases, op.input(0).at("base"))
		}
	}
	locals := c.call("GetFuncDecls", "funcId", c.function).list("")
	return bases[0], bases[1], bases[2], locals[slices.IndexFunc(locals, func(n node) bool { return n.declName() == "first" })]
}

func TestUnknownPointersMayAlias(t *testing.T) {
	t.Parallel()
	newProject(t, "no points-to", testdata(t, "read.c")).compile("-c", "a.c").OK().Says("answers: 1 1\n")
}

func readEarlyPointers(c *caller) {
	one, two, given, first := pointers(c, c.body())
	fmt.Println("answers:", c.call("PTIncludesDecl", "ptrId", two, "declId", first).v, c.call("PTsIntersect", "ptrId_1", one, "ptrId_2", given).v)
}

// The original loses every function that has a switch, a catch or an initializer list.
func TestEveryFunctionReachesThePass(t *testing.T) {
	for _, program := range testenv.Programs(t) {
		t.Run(program.Name, func(t *testing.T) {
			t.Parallel()
			if !slices.Contains([]string{"switch_shapes.c", "exceptions.cpp", "computed_goto.c", "names_and_strings.c", "int128.c"}, program.Name) {
				testenv.Long(t)
			}
			r := newProject(t, "everything", nil)
			r.cc, r.flags = testenv.GCC(t).For(program.Name), []string{"--retries", "0"}
			args := append([]string{program.Path, "-w"}, program.Flags...)
			r.compile(append(args, "-c", "-o", "a.o")...).OK().Says("checked main")
			r.leavesAlone(args...)
		})
	}
}

// readEverything holds each function to what upstream's server assumes.
func readEverything(c *caller) {
	ids := []string{c.function}
	if c.function == "" || c.function == "0" {
		ids = texts(c.call("GetFunctionIDs").list("ID"), "id")
	}
	for _, id := range ids {
		body := c.call("GetFunctionOpById", "id", id).at("FunctionOp0")
		checkShape(body.v, nil)
		checkShape(c.call("GetFuncDecls", "funcId", id).v, nil)
		c.call("GetLoopsFromFunc", "funcId", id)
		known := texts(body.blocks(), "address")
		for _, block := range body.blocks() {
			ops := block.ops("")
			last := ops[len(ops)-1]
			endsInCall := last.at("OperationName").text() == "Plugin.call"
			for i, op := range ops {
				want("a terminator is last", op.at("address").v != nil, i == len(ops)-1 && !endsInCall)
			}
			if endsInCall {
				continue
			}
			targets := slices.Concat(last.at("case").list(""), last.at("ehHandlersaddrs").list(""))
			for _, key := range []string{"destaddr", "tbaddr", "fbaddr", "defaultaddr", "successaddr"} {
				targets = append(targets, last.at(key))
			}
			for _, target := range targets {
				want("a target is known", target.v == nil || slices.Contains(known, target.text()), true)
			}
			want("the number of cases", len(last.at("case").list("")), max(len(last.at("operands").list(""))-2, 0))
		}
		if len(known) > 0 {
			fmt.Println("checked", body.at("attributes", "funcName").v)
		}
	}
}

// checkShape allows only objects and strings, and no value inside itself.
func checkShape(v any, open []string) {
	switch v := v.(type) {
	case string:
	case map[string]any:
		if id := (node{v}).id(); v["defCode"] != nil && id != "0" {
			want("a value holds itself", slices.Contains(open, id), false)
			open = append(open, id)
		}
		for _, member := range v {
			checkShape(member, open)
		}
	default:
		die("a result holds %#v", v)
	}
}

package model

import (
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// unitCalls are about the event, the compilation, the call graph and whole functions.
func unitCalls() map[string]handler {
	return map[string]handler{
		"GetInjectDataAddress": with(func(f *Firing, _ none) pin.Message { return f.integerResult(f.event.Data) }),
		"GetIncludeFile":       with((*Firing).includeFile),
		"IsLtoOptimize":        with(func(f *Firing, _ none) pin.Message { return boolResult(f.event.Lto) }),
		"IsWholeProgram":       with(func(f *Firing, _ none) pin.Message { return boolResult(f.event.WholeProgram) }),
		"ShutdownCompile":      with((*Firing).shutdownCompile),
		"GetCGnodeIDs":         with((*Firing).getNodeIDs),
		"GetCGnodeOpById":      with((*Firing).getNode),
		"IsRealSymbolOfCGnode": with(func(f *Firing, p anID) pin.Message { return boolResult(f.node(p.ID).Real) }),
		"GetFunctionIDs":       with((*Firing).getFunctionIDs),
		"GetAllFunc":           with((*Firing).getAllFunctions),
		"GetFunctionOpById":    with(func(f *Firing, p anID) pin.Message { return f.functionsResult(f.function(p.ID)) }),
		"FuncName":             with(func(f *Firing, id number) pin.Message { return f.stringResult(f.function(id).Name) }),
	}
}

func (f *Firing) shutdownCompile(none) pin.Message {
	f.ShutDown = true
	return pin.Message{}
}

func (f *Firing) callGraph() []*link.PinNode {
	if f.graph == nil {
		f.graph = f.askAbout(link.PinQuery_CALL_GRAPH, 0).Nodes
	}
	return f.graph
}

func (f *Firing) node(id number) *link.PinNode {
	if f.nodes == nil {
		f.nodes = map[uint64]*link.PinNode{}
		for _, node := range f.callGraph() {
			f.nodes[node.Id] = node
		}
	}
	return find(f.nodes, "call-graph node", id)
}

func (f *Firing) getNodeIDs(none) pin.Message {
	var ids []uint64
	for _, node := range f.callGraph() {
		ids = append(ids, node.Id)
	}
	return f.idsResult(ids)
}

func (f *Firing) getNode(p anID) pin.Message {
	node := f.node(p.ID)
	return f.result("CGnodeOpResult", func(o *object) {
		o.number("id", node.Id)
		o.nest("attributes", func() {
			o.number("order", uint64(node.Order))
			o.flag("definition", node.Definition)
			o.str("symbolName", node.Name)
		})
	})
}

func (f *Firing) getFunctionIDs(none) pin.Message {
	var ids []uint64
	for _, node := range f.callGraph() {
		if node.Real && node.Definition && node.Function != 0 {
			ids = append(ids, node.Function)
		}
	}
	return f.idsResult(ids)
}

func (f *Firing) getAllFunctions(none) pin.Message {
	var all []*function
	listed := map[uint64]bool{0: true} // a function's inlined copies share its body
	for _, node := range f.callGraph() {
		if !listed[node.Function] {
			listed[node.Function], all = true, append(all, f.function(number(node.Function)))
		}
	}
	return f.functionsResult(all...)
}

func (f *Firing) functionsResult(functions ...*function) pin.Message {
	return f.result("FuncOpResult", func(o *object) {
		o.brief = f.Dialect >= pin.AllStatements
		each("FunctionOp", functions, func(key string, fn *function) {
			if err := catchRefusal(func() { o.describeFunction(key, fn) }); err != nil {
				refuse("with the function '%s', %w", fn.Name, err)
			}
		})
	})
}

func (f *Firing) includeFile(none) pin.Message {
	if f.event.Function != 0 { // the event's file is then that function's
		return f.stringResult(nil)
	}
	return f.stringResult(f.event.File)
}

package model

import (
	"cmp"
	"encoding/json"
	"strconv"
	"sync"

	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// A handler carries out a call. It may refuse.
type handler func(f *Firing, params string) pin.Message

var calls = sync.OnceValue(func() map[string]handler {
	all := map[string]handler{}
	for _, family := range []map[string]handler{
		unitCalls(), declCalls(), loopCalls(), blockCalls(), stmtCalls(), valueCalls(), ssaCalls(), aliasAndDebugCalls(),
	} {
		for name, handle := range family {
			all[name] = handle
		}
	}
	return all
})

func handlerOf(call string) handler { return calls()[call] }

// with decodes a call's parameters for its handler.
func with[P any](handle func(*Firing, P) pin.Message) handler {
	return func(f *Firing, text string) pin.Message {
		var params P
		if err := json.Unmarshal([]byte(cmp.Or(text, "null")), &params); err != nil {
			refuse("bad parameters: %w", err)
		}
		return handle(f, params)
	}
}

// The parameters that many calls have. Keys match fields whatever their case.
type (
	none          struct{}
	anID          struct{ ID number }
	aFunc         struct{ FuncID number }
	aDecl         struct{ DeclID number }
	aLoop         struct{ LoopID number }
	aBlock        struct{ BBAddr number }
	anOp          struct{ OpID number }
	aValue        struct{ ValID number }
	aVar          struct{ VarID number }
	anEdge        struct{ Src, Dest number }
	aLoopAndBlock struct{ LoopID, BlockID number }
)

func void() pin.Message { return pin.Message{Attribute: "VoidResult", Value: "null"} }

func boolResult(yes bool) pin.Message {
	return pin.Message{Attribute: "BoolResult", Value: strconv.FormatUint(bit(yes), 10)}
}

func idResult(id uint64) pin.Message {
	return pin.Message{Attribute: "IdResult", Value: strconv.FormatUint(id, 10)}
}

func (f *Firing) integerResult(n uint64) pin.Message {
	return f.result("IntegerResult", func(o *object) { o.raw("integerData", strconv.FormatUint(n, 10)) })
}

func (f *Firing) stringResult(text []byte) pin.Message {
	return f.result("StringResult", func(o *object) { o.str("stringData", text) })
}

func (f *Firing) idsResult(ids []uint64) pin.Message {
	prefix := "ID"
	if f.Dialect < pin.NumberedIDs {
		prefix = "block"
	}
	return f.result("IdsResult", func(o *object) {
		each(prefix, ids, func(key string, id uint64) { o.nest(key, func() { o.number("id", id) }) })
	})
}

func (f *Firing) valueResult(id uint64) pin.Message {
	return f.result("ValueResult", func(o *object) { o.describe(id) })
}

func (f *Firing) valuesResult(ids []uint64) pin.Message {
	return f.result("ValuesResult", func(o *object) { each("Value", ids, o.operand) })
}

func (f *Firing) opResult(s *stmt) pin.Message {
	attribute := "OpResult"
	if f.Dialect < pin.Current {
		attribute = "OpsResult"
	}
	return f.result(attribute, func(o *object) { o.describeStmt(s) })
}

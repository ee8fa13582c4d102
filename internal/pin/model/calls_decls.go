package model

import (
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// declCalls read declarations and build records. Only GCC knows of these, and
// of layout, so all of them ask it.
func declCalls() map[string]handler {
	return map[string]handler{
		"GetDeclSourceFile":   with(func(f *Firing, id number) pin.Message { return f.stringResult(f.source(id).File) }),
		"GetDeclSourceLine":   with(func(f *Firing, id number) pin.Message { return f.integerResult(uint64(f.source(id).Line)) }),
		"GetDeclSourceColumn": with(func(f *Firing, id number) pin.Message { return f.integerResult(uint64(f.source(id).Column)) }),
		"VariableName":        with((*Firing).variableName),
		"GetLocalDecls":       with((*Firing).getLocalDecls),
		"GetFuncDecls":        with((*Firing).getFuncDecls),
		"GetFields":           with((*Firing).getFields),
		"GetDeclType":         with((*Firing).getDeclType),
		"GetDeclTypeSize":     with((*Firing).getDeclTypeSize),

		"MakeNode":           with((*Firing).makeNode),
		"BuildDecl":          with((*Firing).buildDecl),
		"SetDeclName":        fromField(link.PinQuery_COPY_NAME),
		"SetDeclType":        fromField(link.PinQuery_COPY_TYPE),
		"SetSourceLocation":  fromField(link.PinQuery_COPY_LOCATION),
		"SetDeclAlign":       fromField(link.PinQuery_COPY_ALIGN),
		"SetUserAlign":       fromField(link.PinQuery_COPY_USER_ALIGN),
		"SetAddressable":     fromField(link.PinQuery_COPY_ADDRESSABLE),
		"SetNonAddressablep": fromField(link.PinQuery_COPY_NONADDRESSABLE),
		"SetVolatile":        fromField(link.PinQuery_COPY_VOLATILE),
		"SetDeclChain":       fromField(link.PinQuery_SET_CHAIN),
		"SetDeclContext": with(func(f *Firing, p struct{ NewFieldID, DeclID number }) pin.Message {
			return f.sendCommand(link.PinQuery_SET_CONTEXT, p.NewFieldID, p.DeclID)
		}),
		"SetTypeFields": with(func(f *Firing, p struct{ DeclID, FieldID number }) pin.Message {
			return f.sendCommand(link.PinQuery_SET_FIELDS, p.DeclID, p.FieldID)
		}),
		"LayoutType": with(func(f *Firing, p aDecl) pin.Message { return f.sendCommand(link.PinQuery_LAY_OUT_TYPE, p.DeclID, 0) }),
		"LayoutDecl": with(func(f *Firing, p aDecl) pin.Message { return f.sendCommand(link.PinQuery_LAY_OUT_DECL, p.DeclID, 0) }),
	}
}

func fromField(kind link.PinQuery_Kind) handler {
	return with(func(f *Firing, p struct{ NewFieldID, FieldID number }) pin.Message {
		return f.sendCommand(kind, p.NewFieldID, p.FieldID)
	})
}

func (f *Firing) sendCommand(kind link.PinQuery_Kind, a, b number) pin.Message {
	f.ask(&link.PinQuery{Kind: kind, A: uint64(a), B: uint64(b)})
	return void()
}

func (f *Firing) source(id number) *link.PinAnswer { return f.askAbout(link.PinQuery_SOURCE, id) }

func (f *Firing) variableName(id number) pin.Message {
	if name := f.source(id).Text; len(name) > 0 {
		return f.stringResult(name)
	}
	return f.stringResult([]byte("<unamed>")) //nolint:misspell // as passes expect it
}

func (f *Firing) locals(id number, withInitializers bool) []uint64 {
	return f.ask(&link.PinQuery{Kind: link.PinQuery_LOCALS, A: f.function(id).Id, Flag: withInitializers}).Ids
}

func (f *Firing) getLocalDecls(p aFunc) pin.Message {
	return f.result("LocalDeclOpResult", func(o *object) {
		each("localDecl", f.locals(p.FuncID, false), func(key string, id uint64) {
			v := f.values[id]
			o.nest(key, func() {
				o.number("id", id)
				o.nest("attributes", func() {
					o.str("symName", f.values[v.Parts[0]].GetText())
					o.raw("typeID", idResult(uint64(f.shapeOf(f.types[v.Type]))).Value)
					o.raw("typeWidth", idResult(uint64(f.types[v.Type].GetWidth())).Value)
				})
			})
		})
	})
}

func (f *Firing) getFuncDecls(p aFunc) pin.Message {
	ids := f.locals(p.FuncID, true)
	decls := make([]*link.PinValue, len(ids)/2)
	for i := range decls {
		decls[i] = proto.CloneOf(f.values[ids[i]])
		decls[i].Parts[1] = ids[len(decls)+i]
	}
	return f.result("FuncDeclsOpResult", func(o *object) {
		each("", decls, func(key string, decl *link.PinValue) {
			o.path = []uint64{decl.Id}
			o.nest(key, func() { o.describeValue(decl) })
		})
	})
}

func (f *Firing) getFields(p aDecl) pin.Message {
	fields := f.askAbout(link.PinQuery_FIELDS, p.DeclID).Ids
	return f.result("GetFieldsOpResult", func(o *object) { each("", fields, o.operand) })
}

func (f *Firing) getDeclType(p aDecl) pin.Message {
	if isNewID(uint64(p.DeclID)) {
		return f.typeResult(f.value(p.DeclID).Type)
	}
	return f.typeResult(f.askAbout(link.PinQuery_DESCRIBE, p.DeclID).Number)
}

func (f *Firing) getDeclTypeSize(p aDecl) pin.Message {
	return f.integerResult(f.askAbout(link.PinQuery_TYPE_BITS, p.DeclID).Number)
}

func (f *Firing) makeNode(none) pin.Message {
	field := f.askAbout(link.PinQuery_MAKE_FIELD, 0).Number
	return f.result("MakeNodeResult", func(o *object) { o.describe(field) })
}

func (f *Firing) buildDecl(p struct{ Name string }) pin.Message {
	decl := proto.CloneOf(f.values[f.ask(&link.PinQuery{Kind: link.PinQuery_MAKE_RECORD, Text: []byte(p.Name)}).Number])
	decl.Code = link.PinValue_TYPE_DECL
	return f.result("DeclOpResult", func(o *object) { o.describeValue(decl) })
}

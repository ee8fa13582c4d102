package ir

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Call calls a function or a pointer to one, and returns its result, or nil if that is void.
// Arguments are converted as in C. The call must neither throw nor come back by longjmp.
// Ask [Builder.CanCall] first.
//
// A call to a NoReturn function ends its block. What followed it is dropped, as is what the
// builder adds afterwards.
func (b *Builder) Call(callee *Value, args ...*Value) *Value {
	if g := callee.global; g != nil && g.Is(Throws) {
		must(fmt.Errorf("%v is marked as one that throws, so call it with Invoke", callee))
	}
	return b.addCall(b.newCall(callee, args), nil)
}

// Invoke is like Call, but the callee may throw. The exception then goes where one from the
// instruction like would go, through the same destructors to the same handlers. That must be one that
// MayThrow, since GCC has kept handlers only for those, so the call does best to stand just before it.
//
// If like is nil the exception leaves the function and destroys nothing, which is right at its entry.
// That is an error if the function is NoThrow, since its callers are not prepared.
func (b *Builder) Invoke(like *Instr, callee *Value, args ...*Value) (*Value, error) {
	if g := callee.global; g != nil && g.id == 0 && !g.Is(Throws) {
		must(fmt.Errorf("%v is not marked as one that throws; see Editor.Mark", callee))
	}
	var handler uint32
	var onward *Edge
	switch {
	case !b.fn.has(wire.Function_EXCEPTIONS):
		// As with any call in C, the unwinder passes through.
	case like == nil && b.fn.Is(NoThrow), like != nil && !like.MayThrow():
		return nil, fmt.Errorf("a call to %v: %w", callee, ErrNoHandler)
	case like != nil:
		mustBeLive(like)
		if handler = like.handler(); like.block.last == like {
			onward = like.block.Succ(Exception)
		}
	}
	call := b.newCall(callee, args)
	call.built = &built{throws: true, handler: handler}
	return b.addCall(call, onward), nil
}

// handler returns the snapshot's statement whose way an exception from i goes, or 0.
func (i *Instr) handler() uint32 {
	if i.built != nil {
		return i.built.handler
	}
	return i.origin
}

// asCallee returns a function as it is, and puts a pointer into a register.
func (b *Builder) asCallee(v *Value) *Value {
	switch {
	case v.calledType() == nil:
		must(fmt.Errorf("%v is not a function", v))
	case v.kind != GlobalRef && v.kind != Reg:
		return b.Copy(v)
	}
	return v
}

// calledType returns the type of the function that v is or points to, or nil.
func (v *Value) calledType() *Type {
	switch {
	case v.typ.kind == FuncType:
		return v.typ
	case v.typ.kind == PointerType && v.typ.elem.kind == FuncType && !v.IsPlace():
		return v.typ.elem
	}
	return nil
}

func (b *Builder) newCall(callee *Value, args []*Value) *Instr {
	i := &Instr{op: Call, callee: b.asCallee(callee), args: make([]*Value, len(args))}
	signature := callee.calledType()
	for n, arg := range args {
		if i.args[n] = b.operand(arg); n < len(signature.params) {
			i.args[n] = b.Convert(i.args[n], signature.params[n])
		} else if t := arg.typ; t.kind == FloatType && t.bits < 64 {
			i.args[n] = b.Convert(arg, b.FloatType(64))
		} else if (t.kind == IntType || t.kind == BoolType) && t.bits < b.CIntType().bits {
			i.args[n] = b.Convert(arg, b.CIntType())
		}
	}
	if g := callee.global; signature.elem.kind != VoidType && (g == nil || !g.Is(NoReturn)) {
		i.results = []*Value{b.NewReg(signature.elem)}
	}
	return i
}

// addCall places a call. If that has to end its block, the builder goes on in a new one.
func (b *Builder) addCall(call *Instr, exception *Edge) *Value {
	stops := call.Callee() != nil && call.Callee().Is(NoReturn)
	if !stops && exception == nil {
		return b.add(call)
	}
	must(b.fn.checkNew(call))
	head := b.split()
	(&Builder{b.Editor, head, nil, b.near}).add(call)
	if stops {
		head.disconnect(anyEdge)
	}
	if exception != nil {
		// A landing pad that a pass has made can have only one edge to it.
		own := head.connect(Exception, exception.Target())
		if int(own.to.id) > len(b.fn.snapshot.blocks) {
			_, _ = b.SplitEdge(own)
			_, _ = b.SplitEdge(exception)
		}
	}
	return call.Result()
}

// Target returns the pointer that an indirect call goes through, and for a virtual call the one
// that it has loaded from the table. It is nil for any other instruction.
func (i *Instr) Target() *Value {
	switch {
	case i.IsVirtual():
		return i.callee.args[0]
	case i.callee == nil || i.callee.kind == GlobalRef:
		return nil
	}
	return i.callee
}

// IsVirtual reports whether the instruction calls a C++ virtual function through its table.
func (i *Instr) IsVirtual() bool {
	return i.callee != nil && i.callee.kind == OpaqueValue && i.callee.name == "obj_type_ref" && len(i.callee.args) > 0
}

// CanWriteMemory reports whether the function may call one that is marked WritesMemory. That is
// so only at "early", and not if the function is declared pure or const.
func (f *Func) CanWriteMemory() bool { return f.has(wire.Function_WRITES_ALLOWED) }

// CanSetCallee reports whether [Editor.SetCallee] accepts the instruction. It does not for a call that
// only GCC can carry out, such as va_start, alloca or setjmp, nor for a musttail one or one to a
// nested function, nor where a register variable is live.
func (i *Instr) CanSetCallee() bool {
	w := i.source()
	return w != nil && w.op == Call && w.callee != 0 && w.chain == 0 &&
		!i.IsUnique() && !i.MustTail() && !i.has(wire.Stmt_FIXED_CALLEE) &&
		!i.block.fn.holdsRegister(i.block, i.next)
}

// SetCallee makes a call of the source go to another function, or through a pointer. That must have
// the call's Signature, and be NoReturn just if the call NeverReturns. The call keeps its operands and its
// edges. So the new callee may throw only if the call could, and it has to be marked as one that Throws.
func (e *Editor) SetCallee(call *Instr, callee *Value) error {
	mustBeLive(call)
	if !call.CanSetCallee() {
		return fmt.Errorf("changing the callee of `%v`: %w", call, ErrUnique)
	}
	changed := *call
	changed.callee = e.Before(call).asCallee(callee)
	must(e.fn.checkNewCallee(&changed))
	call.callee = changed.callee
	call.flags |= wire.Stmt_READS | wire.Stmt_WRITES | wire.Stmt_SIDE_EFFECTS
	e.fn.noteUse(call, call.callee)
	e.fn.module.noteCall(call)
	return nil
}

// IsVariableArray reports whether the instruction makes room for an array of variable length,
// at its declaration. Its Result then points to the array, and Arg(0) is the size in bytes.
func (i *Instr) IsVariableArray() bool { return i.has(wire.Stmt_VARIABLE_ARRAY) }

// sameSignature reports whether a call made for one function type can go to the other.
func sameSignature(a, b *Type) bool {
	const shape = wire.Type_VARIADIC | wire.Type_UNPROTOTYPED
	alike := func(x, y *Type) bool { return x.Accepts(y) || y.Accepts(x) }
	return a.flags&shape == b.flags&shape && alike(a.elem, b.elem) && slices.EqualFunc(a.params, b.params, alike)
}

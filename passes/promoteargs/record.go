package promoteargs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// A record is a struct parameter that becomes its scalars. The clone puts it together again.
type record struct {
	param  *ir.Value
	leaves []leaf
}

// A leaf is a scalar inside a struct.
type leaf struct {
	path   []int // of fields and elements
	offset int64
	typ    *ir.Type
}

func planStruct(c *callee, n int) (promotion, error) {
	u, fn := c.Unit, c.fn
	if !u.Eager(fn) {
		return nil, errors.New("GCC passes a small struct in registers, and splits a larger one itself")
	}
	r, limit := &record{param: u.Param(fn, n)}, signature.Max.Get(u.Context)
	if err := r.collect(leaf{typ: r.param.Type()}, limit); err != nil {
		return nil, err
	}
	for _, call := range c.calls {
		// Two structs that GCC takes for the same may still have other members.
		arg, theirs := call.Arg(n), new(record)
		if !arg.IsPlace() || !arg.HasAddress() || arg.IsVolatile() || theirs.collect(leaf{typ: arg.Type()}, limit) != nil ||
			!slices.EqualFunc(r.leaves, theirs.leaves, func(a, b leaf) bool {
				return slices.Equal(a.path, b.path) && a.offset == b.offset && a.typ.Accepts(b.typ)
			}) {
			return nil, errors.New("a caller's struct cannot be taken apart")
		}
		// Under -fnon-call-exceptions the call's handler covers its arguments, but would not cover new loads.
		if call.Block().Succ(ir.Exception) != nil && call.EndsBlock() && u.Trace(arg).Base.Kind() == ir.Reg {
			return nil, errors.New("a caller may catch a fault in reading it")
		}
	}
	uses := u.Uses(fn, r.param)
	if slices.ContainsFunc(uses, func(use signature.Use) bool { return !slices.ContainsFunc(r.leaves, isUsedBy(use)) }) {
		if r.hasPadding() {
			return nil, errors.New("its padding may be read")
		}
	} else {
		r.leaves = slices.DeleteFunc(r.leaves, func(l leaf) bool {
			return !slices.ContainsFunc(uses, func(use signature.Use) bool { return use.Kind == signature.Read && isUsedBy(use)(l) })
		})
	}
	if len(r.leaves) == 0 {
		return nil, errors.New("it is never read")
	}
	for _, l := range r.leaves {
		if err := u.CheckPassable(fn, l.typ); err != nil {
			return nil, err
		}
	}
	for _, call := range c.calls {
		if slices.ContainsFunc(r.leaves, func(l leaf) bool { return mayBeUnset(u, call, n, l.offset, l.typ) }) {
			return nil, errors.New("a caller may not have set a field")
		}
	}
	return r, nil
}

func isUsedBy(use signature.Use) func(leaf) bool {
	return func(l leaf) bool {
		return (use.Kind == signature.Read || use.Kind == signature.Write) && use.Exact && use.Offset == l.offset && l.typ.Accepts(use.Value.Type())
	}
}

func (r *record) collect(at leaf, limit int) error {
	part := func(n int, offset int64, t *ir.Type) error {
		return r.collect(leaf{append(slices.Clone(at.path), n), at.offset + offset, t}, limit)
	}
	t := at.typ
	size, _ := t.Size()
	switch {
	case t.IsVolatile():
		return errors.New("it has a volatile part")
	case t.Kind() == ir.UnionType:
		return errors.New("it has a union")
	case t.IsScalar():
		if r.leaves = append(r.leaves, at); len(r.leaves) > limit {
			return fmt.Errorf("it would become more than %d values", limit)
		}
	case t.Kind() == ir.StructType && t.CanCopy():
		for n, field := range t.Fields() {
			if field.BitWidth != 0 || field.BitOffset%8 != 0 {
				return errors.New("it has a bit-field")
			}
			if err := part(n, field.BitOffset/8, field.Type); err != nil {
				return err
			}
		}
	case t.Kind() == ir.ArrayType && t.CanCopy() && size > 0 && t.Len() > 0:
		if t.Len() > int64(limit) {
			return fmt.Errorf("it would become more than %d values", limit)
		}
		for n := range t.Len() {
			if err := part(int(n), n*(size/t.Len()), t.Elem()); err != nil {
				return err
			}
		}
	default:
		return errors.New("it has a part that is not a plain scalar")
	}
	return nil
}

func (r *record) hasPadding() bool {
	size, _ := r.param.Type().Size()
	for _, l := range r.leaves {
		size -= int64(l.typ.Bits()+7) / 8
	}
	return size != 0
}

func (l leaf) in(e *ir.Editor, place *ir.Value) *ir.Value {
	for _, n := range l.path {
		if place.Type().Kind() == ir.ArrayType {
			place = e.Element(place, e.Int(e.CIntType(), int64(n)))
		} else {
			place = e.Member(place, n)
		}
	}
	return place
}

func (r *record) types() []*ir.Type {
	var types []*ir.Type
	for _, l := range r.leaves {
		types = append(types, l.typ)
	}
	return types
}

func (r *record) receive(e *ir.Editor, clone *ir.Func, values []*ir.Value) {
	b := e.AtStart(clone.Entry())
	for n, l := range r.leaves {
		b.Define(l.in(e, clone.ValueFor(r.param)), values[n])
	}
}

func (r *record) send(b *ir.Builder, _ *ir.Instr, arg *ir.Value) []*ir.Value {
	var values []*ir.Value
	for _, l := range r.leaves {
		values = append(values, b.Load(l.in(b.Editor, arg)))
	}
	return values
}

package ir

// BitField returns, for a place that is only some bits of another, that other place and which bits they are.
// GCC makes such a place of a bit-field, and of several that the source tests together. For any other
// value, whole is nil. Bits count from the start of whole, in the target's order.
func (v *Value) BitField() (whole *Value, offset, width int64) {
	if field := v.Field(); field.BitWidth != 0 && field.BitOffset >= 0 {
		return v.args[0], field.BitOffset, int64(field.BitWidth)
	}
	if v.kind == OpaqueValue && v.name == "bit_field_ref" && v.IsPlace() {
		width, hasWidth := Int(v.Arg(1))
		offset, hasOffset := Int(v.Arg(2))
		if hasWidth && hasOffset {
			return v.args[0], offset, width
		}
	}
	return nil, 0, 0
}

// Span returns a pointer to the first byte that an access to a place touches, and how many it
// touches. Unlike [Editor.AddrOf] it takes a bit-field, and a part of a complex number or a vector.
// The pointer is nil if the place has no address or no fixed size.
func (b *Builder) Span(place *Value) (start *Value, bytes int64) {
	whole, offset, width := place.BitField()
	switch {
	case whole != nil:
	case !place.IsPlace() || !place.typ.sized():
		return nil, 0
	case place.HasAddress():
		return b.operand(b.AddrOf(place)), place.typ.size
	case place.kind == OpaqueValue && (place.name == "realpart_expr" || place.name == "view_convert_expr"):
		whole, width = place.args[0], 8*place.typ.size
	case place.kind == OpaqueValue && place.name == "imagpart_expr":
		whole, offset, width = place.args[0], 8*place.typ.size, 8*place.typ.size
	default:
		return nil, 0
	}
	if start, _ = b.Span(whole); start == nil {
		return nil, 0
	}
	if offset >= 8 {
		start = b.PtrAdd(start, b.Int(b.SizeType(), offset/8))
	}
	return start, (offset%8 + width + 7) / 8
}

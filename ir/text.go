package ir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String returns the function's text form, with the source line of each instruction.
func (f *Func) String() string {
	var out strings.Builder
	params := make([]string, len(f.params))
	for n, p := range f.params {
		params[n] = fmt.Sprintf("%v: %v", p, p.typ)
	}
	fmt.Fprintf(&out, "func %s(%s) %v {  // %v\n", f.name, strings.Join(params, ", "), f.typ.elem, f.pos)
	for _, b := range f.order() {
		out.WriteString(b.String() + ":")
		for n, e := range b.preds {
			out.WriteString(separator(n, "  // from ") + e.from.String())
		}
		out.WriteByte('\n')
		for _, i := range b.all() {
			switch at := i.Pos(); {
			case at.Line == 0:
				fmt.Fprintf(&out, "  %v\n", i)
			case at.File == f.pos.File:
				fmt.Fprintf(&out, "  %-50v  // %d:%d\n", i, at.Line, at.Column)
			default:
				fmt.Fprintf(&out, "  %-50v  // %v\n", i, at)
			}
		}
		if b.Terminator() == nil && len(b.succs) > 0 {
			out.WriteString("  goto" + strings.TrimPrefix(b.edgesText(), " ->") + "\n")
		}
	}
	out.WriteString("}\n")
	f.data.print(&out)
	return out.String()
}

func (d staticData) print(out *strings.Builder) {
	for _, g := range d.variables {
		if len(g.init) > 0 || g.section != "" {
			fmt.Fprintf(out, "var @%s: %v%s = {%s}\n", g.name, g.typ, strings.TrimSuffix(" in "+g.section, " in "), valuesText(g.init))
		}
	}
	for _, c := range d.constructors {
		fmt.Fprintf(out, "%s %d: %v(%s)\n", map[bool]string{false: "constructor", true: "destructor"}[c.destructor], c.priority, c.callee, valuesText(c.args))
	}
}

func separator(n int, first string) string {
	if n == 0 {
		return first
	}
	return ", "
}

func (b *Block) edgesText() string {
	var out strings.Builder
	for n, e := range b.succs {
		out.WriteString(separator(n, " -> "))
		if e.kind != Next {
			out.WriteString(e.kind.String() + " ")
		}
		out.WriteString(e.to.String())
	}
	return out.String()
}

// String returns the instruction as the text form prints it.
func (i *Instr) String() string {
	var out strings.Builder
	for n, result := range i.results {
		out.WriteString(separator(n, "") + result.String())
		if result.kind == Reg {
			out.WriteString(": " + result.typ.String())
		}
	}
	if len(i.results) > 0 {
		out.WriteString(" = ")
	}
	out.WriteString(i.op.String())
	switch {
	case i.op == Phi && i.block != nil:
		for n, arg := range i.args {
			fmt.Fprintf(&out, "%s%v: %v", separator(n, " "), i.block.preds[n].from, arg)
		}
	case i.op == Call && i.callee == nil:
		fmt.Fprintf(&out, " .%s(%s)", i.Name(), valuesText(i.args))
	case i.op == Call:
		fmt.Fprintf(&out, " %v(%s)", i.callee, valuesText(i.args))
		if i.chain != nil {
			fmt.Fprintf(&out, " chain %v", i.chain)
		}
	default:
		if i.op == If {
			out.WriteString(" " + i.compare.String())
		}
		if i.op == Opaque || i.op == Asm || i.op == If && i.compare == Opaque {
			fmt.Fprintf(&out, " %q", i.Name())
		}
		if len(i.args) > 0 {
			out.WriteString(" " + valuesText(i.args))
		}
	}
	for n, c := range i.cases {
		switch low, high := c.Low.String(), c.High.String(); {
		case n == 0:
			fmt.Fprintf(&out, " -> default %v", c.Edge.to)
		case low == high:
			fmt.Fprintf(&out, ", %s %v", low, c.Edge.to)
		default:
			fmt.Fprintf(&out, ", %s..%s %v", low, high, c.Edge.to)
		}
	}
	if i.op != Switch && i.block != nil && i.block.Terminator() == i {
		out.WriteString(i.block.edgesText())
	}
	return out.String()
}

func valuesText(values []*Value) string {
	var out strings.Builder
	for n, v := range values {
		out.WriteString(separator(n, "") + v.String())
	}
	return out.String()
}

// String returns the value as the text form prints it.
func (v *Value) String() string {
	if v == nil {
		return "<none>"
	}
	switch v.kind {
	case Reg:
		return fmt.Sprintf("%s_%d", v.name, v.number)
	case IntConst:
		n, _ := BigInt(v)
		return n.String()
	case FloatConst:
		if x, ok := Float(v); ok && v.typ.bits <= 64 {
			return strconv.FormatFloat(x, 'g', -1, 64)
		}
		return v.text
	case StringConst:
		return strconv.Quote(strings.TrimSuffix(v.text, "\x00"))
	case Local:
		if v.name == "" && v.id != 0 {
			return fmt.Sprint("tmp.", v.id)
		}
		return cmp.Or(v.name, "tmp")
	case GlobalRef:
		return "@" + cmp.Or(v.global.name, v.global.symbol)
	case Deref:
		if v.small == 0 {
			return fmt.Sprintf("(*%v)", v.args[0])
		}
		return fmt.Sprintf("(*%v%+d)", v.args[0], v.small)
	case Member:
		return fmt.Sprintf("%v.%s", v.args[0], cmp.Or(v.Field().Name, strconv.Itoa(int(v.number))))
	case Element:
		return fmt.Sprintf("%v[%v]", v.args[0], v.args[1])
	case Addr:
		return "&" + v.args[0].String()
	case CodeAddr:
		if v.number == 0 {
			return "&self"
		}
		return fmt.Sprint("&b", v.number)
	}
	return fmt.Sprintf("%s(%s)", v.name, valuesText(v.args))
}

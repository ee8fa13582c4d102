package ir

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An AsmOperand is an output or an input of [Builder.Asm]. Its constraint is one of:
//
//	r             an integer or pointer in any general register
//	a b c d S D   the same in that register, on x86
//	m             a place
//	p             a pointer, for an input; %a0 names the memory there, unknown to GCC
//	i             an integer constant, for an input
//	0 to 9        an input in the register of that output
//
// That of an output starts with = or =&. Its Value is a place, or comes from [Editor.NewReg].
type AsmOperand struct {
	Constraint string
	Value      *Value
}

// Asm adds a volatile asm, as GNU C has it, with up to 10 operands. The template names them %0
// and so on, outputs first. The clobbers are "memory", "cc", or registers. Ask [Builder.CanCall]
// first, and [Unit.Machine] for the instructions to use; only the assembler can check those.
func (b *Builder) Asm(template string, outputs, inputs []AsmOperand, clobbers ...string) *Instr {
	i := &Instr{op: Asm, built: &built{template: template, clobbers: slices.Clone(clobbers)}}
	for _, output := range outputs {
		i.results, i.built.constraints = append(i.results, output.Value), append(i.built.constraints, output.Constraint)
	}
	for _, input := range inputs {
		i.args, i.built.constraints = append(i.args, b.operand(input.Value)), append(i.built.constraints, input.Constraint)
	}
	b.add(i)
	return i
}

const maxAsmOperands = 10

func (f *Func) checkNewAsm(i *Instr) error {
	operands, machine := slices.Concat(i.results, i.args), f.tables.info.Machine
	if len(operands) != len(i.built.constraints) || len(operands) > maxAsmOperands {
		return fmt.Errorf("it needs a constraint for each operand, and can have %d", maxAsmOperands)
	}
	// Which operand has claimed each of x86's registers, on the way in and on the way out.
	claimed, registers := map[string]bool{}, 0
	for n, v := range operands {
		letter, sides, err := f.checkAsmOperand(i, n, v)
		if err != nil {
			return fmt.Errorf("operand %d, %q: %w", n, i.built.constraints[n], err)
		}
		if c := i.built.constraints[n]; c != "i" && (c[0] < '0' || c[0] > '9') {
			registers++
		}
		for _, side := range sides {
			if claimed[side+letter] {
				return fmt.Errorf("two operands need the register %q", letter)
			}
			claimed[side+letter] = letter != "r"
		}
	}
	for _, clobber := range i.built.clobbers {
		if letter := x86Letter(clobber); !plainName.MatchString(clobber) || claimed["in"+letter] || claimed["out"+letter] {
			return fmt.Errorf("%q cannot be clobbered, or holds an operand", clobber)
		}
		if clobber != "memory" && clobber != "cc" {
			registers++
		}
	}
	// The stack, the frame and the table of globals take three of i386's eight.
	if machine == "i386" && registers > 5 || registers > 12 {
		return fmt.Errorf("it needs %d registers, which the target may not have free", registers)
	}
	return checkAsmTemplate(i, machine)
}

var x86Register = regexp.MustCompile(`^[re]?(?:([abcd])[xlh]|([sd])il?)$`)

// x86Letter returns the constraint for a register of that name, or "".
func x86Letter(register string) string {
	if match := x86Register.FindStringSubmatch(register); match != nil {
		return match[1] + strings.ToUpper(match[2])
	}
	return ""
}

// checkAsmOperand returns the letter for an operand's register, and on which sides of the asm that is taken.
func (f *Func) checkAsmOperand(i *Instr, n int, v *Value) (letter string, sides []string, err error) {
	letter, isOutput := strings.CutPrefix(i.built.constraints[n], "=")
	letter, early := strings.CutPrefix(letter, "&")
	if isOutput != (n < len(i.results)) || early && !isOutput || len(letter) != 1 {
		return "", nil, errors.New("that is no constraint for it")
	}
	registers := "r"
	if machine := f.tables.info.Machine; machine == "x86_64" || machine == "i386" {
		registers = "rabcdSD"
	}
	tie := int(letter[0]) - '0'
	switch t := v.typ; {
	case letter == "m" && !early && v.HasAddress() && v.typ.size > 0:
		return "", nil, checkAccess(v, isOutput)
	case letter == "p" && !isOutput && v.operand() && t.kind == PointerType && t.IsScalar():
		return "", nil, nil
	case letter == "i" && !isOutput && v.kind == IntConst && v.wide == nil:
		return "", nil, nil
	case !v.operand() || isOutput && v.kind != Reg || !t.IsScalar() || t.kind == FloatType || !t.wholeBytes() || t.bits > int(f.tables.info.PointerBits):
	case !isOutput && tie >= 0 && tie < len(i.results) && i.results[tie].kind == Reg && i.results[tie].typ.Accepts(t):
		if letter = strings.TrimLeft(i.built.constraints[tie], "=&"); strings.Contains(i.built.constraints[tie], "&") || letter == "r" {
			return fmt.Sprint(tie), []string{"in"}, nil
		}
		return letter, []string{"in"}, nil
	case strings.Contains(registers, letter) && early:
		return letter, []string{"in", "out"}, nil
	case strings.Contains(registers, letter) && isOutput:
		return letter, []string{"out"}, nil
	case strings.Contains(registers, letter):
		return letter, []string{"in"}, nil
	}
	return "", nil, fmt.Errorf("it does not take %v, of type %v", v, v.typ)
}

func checkAsmTemplate(i *Instr, machine string) error {
	// On x86, {a|b} is a in AT&T's syntax and b in Intel's.
	hasDialects, depth := machine == "x86_64" || machine == "i386", 0
	for rest := i.built.template; rest != "" && depth >= 0 && depth <= 1; {
		c := rest[0]
		switch rest = rest[1:]; {
		case c == 0:
			return errors.New("its template has a NUL")
		case c == '{' && hasDialects:
			depth++
		case c == '}' && hasDialects:
			depth--
		case c != '%':
		case rest != "" && strings.Contains("%={|}", rest[:1]):
			rest = rest[1:]
		default:
			number := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz")
			after := strings.TrimLeft(number, "0123456789")
			if len(number)-len(after) != 1 || !i.printsOperand(int(number[0]-'0'), rest[:len(rest)-len(number)], machine) {
				return fmt.Errorf("%q in its template names no operand, or not in a way that fits it; write %%%% for a percent sign", "%"+rest[:len(rest)-len(after)])
			}
			rest = after
		}
	}
	if depth != 0 {
		return errors.New("its template has braces that do not pair up")
	}
	return nil
}

// printsOperand reports whether an asm's template can name its operand n with that modifier.
func (i *Instr) printsOperand(n int, modifier, machine string) bool {
	if n >= len(i.built.constraints) || len(modifier) > 1 {
		return false
	}
	switch constraint := i.built.constraints[n]; {
	case constraint == "p":
		return modifier == "a"
	case modifier == "":
		return true
	case constraint == "i":
		value := i.args[n-len(i.results)].small
		return modifier == "c" && value == int64(int32(value))
	case strings.HasSuffix(constraint, "m"):
		return false
	}
	return strings.Contains(map[string]string{"x86_64": "bwkq", "i386": "bwk", "aarch64": "wx"}[machine], modifier)
}

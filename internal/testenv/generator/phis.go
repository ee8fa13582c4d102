package generator

// Functions for clean-phis: loops whose variables take each other's old values.

import (
	"fmt"
	"strings"
)

// A kind is a type of variable, with templates for a first value from the number $C, a
// new value from the variables $A and $B, and the number in $A.
type kind struct{ name, first, combined, number string }

func (g generator) kind() kind {
	all := []kind{
		{"unsigned", "x + $C", "$A * 3 + $B", "$A"},
		{"unsigned", "$C", "$A ^ $B >> 1", "$A"},
		{"u64", "(u64)x << 20 | $C", "$A - $B", "$A ^ $A >> 32"},
		{"unsigned char", "x + $C", "$A + $B", "$A"},
		{"_Bool", "x >> $C % 32 & 1", "$A != $B", "$A"},
		{"double", "x % 64 + $C", "($A + $B) / 2", "(u64)($A * 64)"},
		{"unsigned *", "line + $C % 24", "line + (($A - line) + ($B - line)) % 24", "$A - line"},
		{"vector", "(vector){x, $C, 1, 2}", "$A + $B", "$A[0] + 3 * $A[1]"},
	}
	return all[g.IntN(len(all))]
}

// A group is variables of one kind.
type group struct {
	kind
	names []string
}

func (g generator) see(v group) string {
	return "see(" + fill(v.number, "A", g.any(v.names...)) + ");"
}

// shuffle returns a parallel assignment to some of a group's variables.
func (g generator) shuffle(v group) string {
	var saves, sets string
	order := g.Perm(len(v.names))[:2+g.IntN(len(v.names)-1)]
	for n, to := range order {
		from := v.names[order[(n+1)%len(order)]]
		if g.oneIn(4) {
			from = g.any(fill(v.combined, "A", from, "B", g.any(v.names...)), g.any(v.names...))
		}
		saves += fmt.Sprintf("%s t%d = %s; ", v.name, n, from)
		sets += fmt.Sprintf("%s = t%d; ", v.names[to], n)
	}
	return "{ " + saves + sets + "}"
}

func (g generator) phisFunction() string {
	var groups []group
	var declare, use string
	for _, prefix := range []string{"u", "v"}[:1+g.IntN(2)] {
		v := group{kind: g.kind()}
		for n := range 2 + g.IntN(4) {
			name := fmt.Sprint(prefix, n)
			v.names = append(v.names, name)
			declare += fmt.Sprintf("%s %s = %s; ", v.name, name, fill(v.first, "C", fmt.Sprint(1+g.IntN(99))))
			if n == 0 || !g.oneIn(4) {
				use += "see(" + fill(v.number, "A", name) + "); "
			}
		}
		groups = append(groups, v)
	}
	// Each form makes its back edges in another way, and all end after at most n turns.
	form := g.pick(
		"while (n--) { $BODY }",
		"do { $BODY } while (n-- > 1);",
		"while (n--) { $BODY if (x >> n & 1) continue; $BODY }",
		"for (unsigned t = 0; t < n; t++) { for (unsigned w = t; w < 3; w++) { $BODY } $BODY }",
		"top: if (!n--) goto out; $BODY switch (x >> n & 3) { case 0: goto top; case 1: $BODY goto top; case 2: break; default: $BODY } goto top;",
		"if (x & 1) goto middle; top: $BODY middle: $BODY if (n-- > 1) goto top;",
		"top: $BODY JUMP_IF(n-- > 1, top);",
		"static void *const next[] = {&&out, &&top, &&middle}; top: $BODY middle: $BODY goto *next[n-- > 1 ? 1 + (x >> n & 1) : 0];",
		"if (once()) return 0; while (n--) { see(n); $BODY }",
	)
	for strings.Contains(form, "$BODY") {
		var body string
		for _, v := range groups {
			body += g.pick("", "", "if (x >> (n & 15) & 2) ") + g.shuffle(v) + " " +
				g.pick("", g.see(v), "if (("+fill(v.number, "A", g.any(v.names...))+") % 8 == 0) goto out;") + " "
		}
		form = strings.Replace(form, "$BODY", body, 1)
	}
	return "  " + declare + "\n  " + form + "\nout:\n  " + use + "\n  return 0;\n"
}

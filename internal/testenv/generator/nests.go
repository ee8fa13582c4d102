package generator

// Functions for interchange-loops and the other loop passes.
//
// Counters stay within 2..9 and offsets within ±2, so every index is in bounds.
// Data is unsigned and signed sums are of small terms, so nothing overflows.

import "strings"

func (g generator) index(counter string) string {
	return "(" + counter + g.pick("", "", " - 1", " + 1", " - 2", " + 2") + ")"
}

func (g generator) place() string {
	row, column := g.index("i"), g.index("j")
	if other := g.rarely("j", "3"); other != "" {
		row, column = g.index(other), g.index(g.pick("i", "j", "3"))
	}
	return strings.NewReplacer("R", row, "C", column).Replace(g.arrays[g.IntN(len(g.arrays))])
}

func (g generator) value(depth int) string {
	if depth > 0 && g.oneIn(2) {
		return "(" + g.value(depth-1) + g.pick(" + ", " * ", " ^ ", " - ") + g.value(depth-1) + ")"
	}
	if odd := g.rarely("u", "cell", "(n ? *rare : 0)", "line[n]"); odd != "" {
		return odd
	}
	return "(unsigned)" + g.pick(g.place(), g.place(), "i", "(n * m + 1)", "j", "(k << 2)", "(1000 / (k | 1))")
}

func (g generator) statement() string {
	x := g.value(2)
	if odd := g.rarely("see(X);", "u = u * 3 + X;", "if (X % 16 == 0) break;", "cell += X;", "d += X / 3.0;", "if (n) u += *rare / k;"); odd != "" {
		return strings.ReplaceAll(odd, "X", x)
	}
	if reduction := g.rarely(
		"{ unsigned t = X; u = u > t ? u : t; }", "{ int t = X % 999; s = t < s ? t : s; }", "u *= X | 1;", "u |= X & 0x1111;",
		"u = (unsigned char)(u + X);", "u = X - u;", "u = X;", "h ^= X;", "{ if (X & 2) continue; u++; }",
	); reduction != "" {
		return strings.ReplaceAll(reduction, "X", x)
	}
	return g.rarely("if ("+g.value(1)+" & 4) ", "if (i > j) ", "if (i < m) ", "if (i != 2) ") +
		g.pick(g.place()+" += "+x, g.place()+" = "+x, "s += (int)("+x+" % 1000) - 500", "u ^= "+x, "h -= "+x, "u += "+x) + ";"
}

// loop returns a loop over part of 2..limit-1.
func (g generator) loop(counter, limit, body string) string {
	form := g.pick(
		"for (T V = 2; V < L; V++) { B }",
		"for (T V = 2; V < L; V++) { B }",
		"for (int V = L - 1; V >= 2; V--) { B }",
		"for (int V = 2; V <= L - 1; V += 2) { B }",
		"for (T V = 9; V > 2; V -= 3) { B }",
		"for (T V = 2; V != 8; V += 2) { B }",
		"{ T V = 2; do { B } while (++V < L); }",
	)
	if g.plain {
		form = g.pick("for (T V = 2; V < L; V++) { B }", "for (int V = L - 1; V >= 2; V--) { B }")
	}
	kind := g.pick("int", "long", "unsigned long", "unsigned", "short", "unsigned char")
	before, after, _ := strings.Cut(strings.NewReplacer("T", kind, "V", counter, "L", "("+kind+")"+limit).Replace(form), "B")
	if strings.HasPrefix(form, "for (int") {
		before = strings.Replace(before, "("+kind+")", "", 1) // L - 1 must not wrap
	}
	return before + body + after
}

func (g generator) nest() string {
	// In a plain nest, only a dependence can stand in the way.
	g.arrays, g.plain = nil, g.oneIn(3)
	for range 1 + g.IntN(2) {
		g.arrays = append(g.arrays, g.pick("a[R][C]", "r[R * w + C]", "b[R][C]", "r[R * n + C]", "p[R][C]", "cells[R][C].x",
			"cells[R][C].y", "line[C]", "q[R * N + C]", "line[R + C]"))
	}
	// Rows of a variable length, mirror images, and the same bytes in another size.
	if g.oneIn(4) {
		g.arrays = append(g.arrays[1:], g.any("((unsigned (*)[N + (w & 1)])r)[R][C]", "a[N - 1 - R][C]", "r[R * N + N - C]",
			"((unsigned char *)r)[R * N + C]", "((unsigned char *)a)[R * 4 * N + C]", "r[R * 4 + C]", "r[R * 7 + C]"))
	}
	var body string
	for range 1 + g.IntN(3) {
		body += g.statement() + " "
	}
	outer, inner := "j", "i"
	if g.oneIn(8) {
		outer, inner = inner, outer
	}
	code := g.loop(outer, g.pick("n", "10", "m"),
		g.rarely("u++;", "line[1] += k;")+g.loop(inner, g.pick("m", "n", "10", "m", outer), body)+g.rarely("s--;"))
	return g.rarely("for (int again = 0; again < 2; again++) ") + code
}

func (g generator) nestFunction() string {
	return "  int s = 0; unsigned u = 1; short h = 2; double d = 0;\n  " + g.nest() + "\n  " + g.rarely(g.nest()) +
		"\n  return s + u * 3 + h * 5 + (long long)(d * 1000);\n"
}

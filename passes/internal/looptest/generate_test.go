package looptest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Counters stay within 2..9 and offsets within ±2, so every index is in bounds.
// Data is unsigned and signed sums are of small terms, so nothing overflows.
const prelude = `#include <stdio.h>
#define N 12
unsigned a[N][N], b[N][N], line[2 * N], cell, hash;
struct { unsigned x, y : 9; } cells[N][N];
unsigned pool[2 * N * N], own[N * N];
__attribute__((noipa)) void see(unsigned x) { hash = hash * 31 + x; cell += x & 1; }
typedef unsigned nest(int n, int m, int w, unsigned k, unsigned (*p)[N], unsigned *q, unsigned *restrict r, unsigned *rare);
static void try(nest *f, int number) {
  static const int sizes[][3] = {{10, 10, 12}, {7, 9, 9}, {2, 8, 10}, {9, 2, 3}, {3, 3, 1}, {6, 5, 2}, {0, 0, 0}};
  for (int t = 0; t < 7; t++) {
    for (int k = 0; k < N * N; k++) {
      int i = k / N, j = k % N;
      a[i][j] = k * k + t, b[i][j] = k * 77, cells[i][j].x = cells[i][j].y = line[k % (2 * N)] = k ^ t;
      pool[k] = pool[k + N * N] = own[k] = k * 2654435761u;
    }
    int n = sizes[t][0];
    see(f(n, sizes[t][1], sizes[t][2], n, t & 1 ? a : (void *)(pool + 1), t & 2 ? (void *)b : pool, own, n ? &line[t] : 0));
    for (int k = 0; k < N * N; k++) {
      int i = k / N, j = k % N;
      see(a[i][j] + 3 * b[i][j] + 5 * cells[i][j].x + 7 * cells[i][j].y + 11 * line[k % (2 * N)]);
      see(pool[k] + 3 * pool[k + N * N] + 5 * own[k] + cell);
    }
  }
  printf("%d: %u\n", number, hash);
  hash = cell = 0;
}
`

type generator struct {
	*rand.Rand
	arrays []string // few to a nest, so that accesses meet
}

// pick prefers the earlier choices, which are those that the passes accept.
func (g generator) pick(choices ...string) string {
	return choices[min(g.IntN(len(choices)), g.IntN(len(choices)))]
}

// rarely returns one of the choices now and then, and otherwise nothing.
func (g generator) rarely(choices ...string) string {
	if g.IntN(10) > 0 {
		return ""
	}
	return choices[g.IntN(len(choices))]
}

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
	if depth > 0 && g.IntN(2) == 0 {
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
	kind := g.pick("int", "long", "unsigned long", "unsigned", "short", "unsigned char")
	before, after, _ := strings.Cut(strings.NewReplacer("T", kind, "V", counter, "L", "("+kind+")"+limit).Replace(form), "B")
	if strings.HasPrefix(form, "for (int") {
		before = strings.Replace(before, "("+kind+")", "", 1) // L - 1 must not wrap
	}
	return before + body + after
}

func (g generator) nest() string {
	g.arrays = nil
	for range 1 + g.IntN(2) {
		g.arrays = append(g.arrays, g.pick("a[R][C]", "r[R * w + C]", "b[R][C]", "r[R * n + C]", "p[R][C]", "cells[R][C].x",
			"cells[R][C].y", "line[C]", "q[R * N + C]", "line[R + C]"))
	}
	var body string
	for range 1 + g.IntN(3) {
		body += g.statement() + " "
	}
	outer, inner := "j", "i"
	if g.IntN(8) == 0 {
		outer, inner = inner, outer
	}
	code := g.loop(outer, g.pick("n", "10", "m"),
		g.rarely("u++;", "line[1] += k;")+g.loop(inner, g.pick("m", "n", "10", "m", outer), body)+g.rarely("s--;"))
	return g.rarely("for (int again = 0; again < 2; again++) ") + code
}

// program returns a C program that prints what each of some random nests computes.
func program(seed uint64, functions int) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	var text, calls strings.Builder
	for n := range functions {
		fmt.Fprintf(&text, `__attribute__((noipa)) unsigned f%d(int n, int m, int w, unsigned k, unsigned (*p)[N], unsigned *q, unsigned *restrict r, unsigned *rare) {
  int s = 0; unsigned u = 1; short h = 2; double d = 0;
  %s
  %s
  return s + u * 3 + h * 5 + (long)(d * 1000);
}
`, n, g.nest(), g.rarely(g.nest()))
		fmt.Fprintf(&calls, "try(f%d, %[1]d); ", n)
	}
	return prelude + text.String() + "int main(void) { " + calls.String() + "}\n"
}

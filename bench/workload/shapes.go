package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// A Shape is a C unit that grows in one direction, in proportion to a number.
type Shape struct {
	Name   string
	Size   int // a number at which ten times as much still compiles in under a second
	Source func(n int) string
}

// ShapeNamed finds a shape by NAME, or by NAME=SIZE, which replaces its size.
func ShapeNamed(text string) (Shape, error) {
	name, size, sized := strings.Cut(text, "=")
	for _, s := range Shapes() {
		if s.Name != name {
			continue
		}
		if sized {
			var err error
			if s.Size, err = strconv.Atoi(size); err != nil || s.Size < 2 {
				return Shape{}, fmt.Errorf("the size of the shape %s must be a number from 2 up, not %q", name, size)
			}
		}
		return s, nil
	}
	return Shape{}, fmt.Errorf("unknown shape %q%s", name, suggest.Hint(name, ShapeNames()))
}

// ShapeNames lists the names of [Shapes].
func ShapeNames() []string {
	var names []string
	for _, s := range Shapes() {
		names = append(names, s.Name)
	}
	return names
}

// Shapes lists the shapes. docs/benchmarks.md describes each.
func Shapes() []Shape { return append(functionShapes(), unitShapes()...) }

// repeat joins n copies of a text. In each, # becomes the number of the copy, from 1,
// and @ the number before that.
func repeat(n int, text, between string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i))
	}
	return strings.Join(copies, between)
}

func lines(n int, text string) string { return repeat(n, text+"\n", "") }

// functionShapes grow within one function.
func functionShapes() []Shape {
	return []Shape{
		{"branches", 400, func(n int) string {
			return "long f(int k, long x) {\n" + lines(n, "if (x & #) x += k;") + "return x; }\n"
		}},
		{"ifs", 200, func(n int) string {
			return "int f(int *p, int x) {\n" + lines(n, "if (p[#]) { x += #;") + lines(n, "}") + "return x; }\n"
		}},
		{"switch", 500, func(n int) string {
			return "int f(int k, int x) { switch (k) {\n" + lines(n, "case 3 * #: x += #; break;") + "} return x; }\n"
		}},
		{"cases", 1000, func(n int) string {
			return "int f(int k) { int x = 0; switch (k) {\n" + lines(n, "case 3 * #:") + "x = 1; break; case 1: x = 2; } return x; }\n"
		}},
		{"switches", 200, func(n int) string {
			return "int f(int x) {\n" + lines(n, "switch (x) { case 1: x += #; case 4: x *= 3; break; case 9: return #; }") + "return x; }\n"
		}},
		{"gotos", 300, func(n int) string {
			return "int f(int *p, int x) { static void *to[] = {" + repeat(n, "&&l#", ", ") + "};\n" +
				lines(n, "l#: x += #; if (!*p) return x; goto *to[*p++];") + "}\n"
		}},
		{"calls", 1000, func(n int) string {
			return "void *malloc(__SIZE_TYPE__); void g(void *); void f(void) {\n" + lines(n, "g(malloc(#));") + "}\n"
		}},
		{"pointers", 300, func(n int) string {
			return "static int h(char *p, char *q) { *q = 1; return *p; }\nint f(int x) { char a[64] = {0}, b, *p = a;\n" +
				lines(n, "if (x & #) p++; x += h(p, &b);") + "return x; }\n"
		}},
		{"offsets", 300, func(n int) string {
			return fmt.Sprintf("static int h(char *p) { return *p; }\nchar a[%d]; int f(void) { char *p = a; int x = 0;\n", n) +
				lines(n, "x += h(p++);") + "return x; }\n"
		}},
		{"locals", 300, func(n int) string {
			return "static void h(int *out, int *in) { *out = *in + 1; }\nint f(int v0) {\n" +
				lines(n, "int v#; h(&v#, &v@);") + fmt.Sprintf("return v%d; }\n", n)
		}},
		{"loops", 100, func(n int) string {
			return "void f(int *a, int *b, int n, int k) {\n" + lines(n, "for (int i = 0; i < n; i++) a[i] += b[i] + k * (# + 1);") + "}\n"
		}},
		{"nests", 100, func(n int) string {
			return "int a[64][64]; int f(int n) { int s = 0;\n" +
				lines(n, "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) s += a[i][j] ^ #;") + "return s; }\n"
		}},
		{"deep-nest", 30, func(n int) string {
			return "void f(int *a, int n, int k) {\n" + lines(n, "for (int i# = 0; i# < n; i#++) { a[i#] += k * #;") + lines(n, "}") + "}\n"
		}},
		{"loop-body", 150, func(n int) string {
			return "int g[64]; void f(int *restrict a, int *restrict b, long n, int k) { for (long i = 0; i < n; i++) {\n" +
				lines(n, "a[i + #] += b[i + #] + k * # + g[# % 64];") + "} }\n"
		}},
		{"nest-body", 150, func(n int) string {
			return fmt.Sprintf("int a[64][%d], b[64][%[1]d]; void f(void) { for (int j = 0; j < 64; j++) for (int i = 0; i < 64; i++) {\n", n+64) +
				lines(n, "a[i][j + #] += b[i][j + #];") + "} }\n"
		}},
		{"exits", 300, func(n int) string {
			return "int f(int *p, int n, int k) { int i = 0; while (i < n) { i++;\n" +
				lines(n, "if (p[i] == k + #) break; if (p[i] == -#) continue;") + "} return i; }\n"
		}},
		{"shifts", 300, func(n int) string {
			return "int f(int n) { int v0 = 0, " + repeat(n, "v# = 0", ", ") + "; for (int i = 0; i < n; i++) {\n" +
				lines(n, "v@ = v#;") + fmt.Sprintf("v%d = i; } return v0; }\n", n)
		}},
		{"phis", 500, func(n int) string {
			return "int f(int n) { int v0, " + repeat(n, "v# = #", ", ") + "; for (int i = 0; i < n; i++) {\n" +
				lines(n, "v@ = v#;") + fmt.Sprintf("v%d = v0; } return ", n) + repeat(n, "v#", " ^ ") + "; }\n"
		}},
	}
}

// unitShapes grow in the number of functions, or in what passes between them.
func unitShapes() []Shape {
	const leaf = "static int f0(int *p, int k, int *o) { *o = k; return *p; }\n"
	const library = "struct job { int id, lock; char *text; }; char *getenv(const char *), *strdup(const char *); void free(void *);\n" +
		"int system(const char *), puts(const char *), pthread_mutex_lock(void *), pthread_mutex_unlock(void *);\n"
	top := func(n int) string { return fmt.Sprintf("int top(int x) { int o; f%d(&x, 1, &o); return o; }\n", n) }
	return []Shape{
		{"chain", 200, func(n int) string {
			return leaf + lines(n, "static int f#(int *p, int k, int *o) { int t, v = *p; f@(&v, 3, &t); *o = t + k; return v; }") + top(n)
		}},
		{"forwarding", 200, func(n int) string {
			return leaf + lines(n, "static int f#(int *p, int k, int *o) { return f@(p, k, o); }") + top(n)
		}},
		{"callers", 200, func(n int) string {
			return leaf + lines(n, "int f#(int x) { int o; f0(&x, #, &o); return o; }")
		}},
		{"callees", 200, func(n int) string {
			return lines(n, "static int f#(int *p, int k, int *o) { *o = k + #; return *p; }") +
				"int top(int x) { int o, s = 0;\n" + lines(n, "f#(&x, 1, &o); s += o;") + "return s; }\n"
		}},
		{"large-callee", 200, func(n int) string {
			return "static int h(int *p, int k) { int s = 0;\n" + lines(n, "s += p[#] * k;") + "return s; }\n" +
				fmt.Sprintf("int a[%d]; int top(void) { int s = 0;\n", n+1) + lines(n, "s += h(a, #);") + "return s; }\n"
		}},
		{"ring", 200, func(n int) string {
			return "static int f0(int *p, int k, int *o);\n" +
				lines(n, "static int f#(int *p, int k, int *o) { *o = k; return *p ? f@(p, k, o) : 0; }") +
				fmt.Sprintf("static int f0(int *p, int k, int *o) { return f%d(p, k, o); }\n", n) + top(n)
		}},
		{"wheel", 200, func(n int) string {
			return "static int f0(int *p, int k, int *o);\n" +
				lines(n, "static int f#(int *p, int k, int *o) { int v = *p - 1; return f0(&v, k, o); }") +
				"static int f0(int *p, int k, int *o) { *o = k;\n" + lines(n, "if (*p == #) return f#(p, k, o);") + "return 0; }\n" + top(0)
		}},
		{"table", 200, func(n int) string {
			return "extern int (*const table[])(int);\n" + lines(n, "static int f#(int k) { return k ? table[k](k - 1) : #; }") +
				"int (*const table[])(int) = {" + repeat(n, "f#", ", ") + "};\n"
		}},
		{"parameters", 200, func(n int) string {
			return "static int h(" + repeat(n, "int *p#", ", ") + ") { return " + repeat(n, "*p#", " + ") + "; }\n" +
				"int f(void) { int " + repeat(n, "v# = #", ", ") + "; return h(" + repeat(n, "&v#", ", ") + "); }\n"
		}},
		{"outputs", 200, func(n int) string {
			return "static void h(" + repeat(n, "int *restrict p#, int k#", ", ") + ") {\n" + lines(n, "*p# = k#;") + "}\n" +
				"int f(void) { int " + repeat(n, "v#", ", ") + "; h(" + repeat(n, "&v#, #", ", ") + "); return " + repeat(n, "v#", " + ") + "; }\n"
		}},
		{"wrappers", 200, func(n int) string {
			return library + "static void f0(struct job *j) { system(j->text); pthread_mutex_unlock(&j->lock); free(j); }\n" +
				lines(n, "static void f#(struct job *j) { if (j->id == #) puts(j->text); f@(j); }") +
				fmt.Sprintf("int top(struct job *j) { j->text = getenv(\"A\"); pthread_mutex_lock(&j->lock); f%d(j); return j->id; }\n", n)
		}},
		{"handlers", 200, func(n int) string {
			return library + "static void run(char *text) { system(text); }\nstatic void drop(char *text) { free(text); }\n" +
				lines(n, "static struct job j#; static int f#(int k) { char *p = j#.text = strdup(getenv(\"A\")); pthread_mutex_lock(&j#.lock);\n"+
					"if (k == #) return -1; run(p); drop(p); pthread_mutex_unlock(&j#.lock); return *p; }") +
				"int top(int k) { int s = 0;\n" + lines(n, "s += f#(k);") + "return s; }\n"
		}},
		{"fields", 300, func(n int) string {
			return "struct s { int " + repeat(n, "m#", ", ") + "; };\nstatic int h(struct s *p) { return " + repeat(n, "p->m#", " + ") + "; }\n" +
				"int f(int x) { struct s v;\n" + lines(n, "v.m# = x;") + "return h(&v); }\n"
		}},
	}
}

package generator

// Functions for burst-loads.
//
// n and k are within 0..120, so they fit every type of counter. No loop runs more than
// 256 times, and both pointers have room for several thousand elements on either side.

import (
	"fmt"
	"strings"
)

// A reading is a function of reads, while it is written.
type reading struct {
	generator
	element string
	sites   int
}

func (g generator) readsFunction() string {
	r := &reading{generator: g, element: g.any("unsigned", "unsigned", "unsigned char", "short", "u64", "struct pair", "struct triple", "struct mixed")}
	code := r.loop() + "\n  " + r.loop()
	return fill("  const $E *p = first, *q = second;\n  unsigned s = 0;\n  "+g.rarely("if (once()) return 0; ")+code+"\n  return s;\n", "E", r.element)
}

// header returns a loop around $BODY, and its counter as an index.
func (r *reading) header() (form, counter string) {
	if r.oneIn(6) {
		// These counters pass the end of their type.
		forms := [][2]string{
			{"for (unsigned char i = 250; i != n; i++) { $BODY }", "i"},
			{"for (unsigned char i = k; i != n; i++) { $BODY }", "i"},
			{"for (unsigned char i = k; i != 200; i--) { $BODY }", "i"},
			{"for (signed char i = k; i != -100; i++) { $BODY }", "i"},
			{"for (unsigned i = -3; i != n; i++) { $BODY }", "(int)i"},
			{"for (unsigned short i = -3; i != n; i++) { $BODY }", "(short)i"},
			{"for (unsigned char i = n; i < 200; i--) { $BODY }", "i"},
			{"{ unsigned char i = n; do { $BODY } while (--i); }", "i"},
		}
		chosen := forms[r.IntN(len(forms))]
		return chosen[0], chosen[1]
	}
	form = r.pick(
		"for ($T i = $A; i < $B; i++) { $BODY }",
		"for ($T i = $A; i <= $B; i++) { $BODY }",
		"for ($T i = $B; i > $A; i--) { $BODY }",
		"for ($T i = 0; i != $B; i++) { $BODY }",
		"for ($T i = $A; i < $B; i += $STEP) { $BODY }",
		"for (int i = $B; i >= $A; i -= $STEP) { $BODY }",
		"{ $T i = $A; do { $BODY } while (++i < $B); }",
		"for ($T i = $B; i-- > 0;) { $BODY }",
		"for ($T i = $A;; i++) { $FIRST if (i >= $B) break; $BODY }",
		"for (const $E *end = c + $B; c < end;) { int i = c - p; $BODY c++; }",
		"for (const $E *end = c + $B; end != c; end--) { long i = end - p; $BODY s += READ($SITE, end[-1]$MEMBER); }",
	)
	return fill(form, "T", r.pick("int", "unsigned long", "unsigned", "long", "unsigned char", "short", "signed char", "u64"),
		"A", r.pick("0", "1", "k", "5"), "B", r.pick("n", "n", "16", "k", "1", "0"), "STEP", r.any("2", "2", "3", "4")), "i"
}

func (r *reading) site() string {
	r.sites++
	return fmt.Sprint(r.sites - 1)
}

func (r *reading) member() string {
	switch r.element {
	case "struct pair", "struct mixed":
		return r.any(".x", ".y")
	case "struct triple":
		return r.any(".x", ".y[0]", ".y[1]")
	}
	return ""
}

// place returns an element, in terms of the counter $I. Where that may be unsigned, what may be negative is cast.
func (r *reading) place() string {
	if r.oneIn(4) {
		return r.any("p[(unsigned char)($I + 200)]", "p[(signed char)($I + k)]", "p[$I & 15]", "p[$I / 2]", "p[2 * $I]", "p[k]",
			"p[(int)($I - 5)]", "p[(short)($I - k)]", "p[$I * (k & 3)]", "p[(int)($I + 0xfffffff0u)]", "p[(int)((unsigned long)$I << 1)]", "p[s & 7]",
			"p[(unsigned char)j]", "p[(signed char)j]", "p[(unsigned char)j]", "p[(signed char)$I]")
	}
	return r.pick("p[$I]", "p[$I + 1]", "q[$I]", "c[0]", "p[$I + k]", "p[j]", "p[n - 1 - (long)$I]", "p[row * k + $I]", "c[-1]",
		"p[-(long)$I]", "(p + k)[(long)$I - 2]")
}

func (r *reading) statement() string {
	read := func(place string) string { return "READ(" + r.site() + ", " + place + ")" }
	place, structs := r.place(), strings.HasPrefix(r.element, "struct")
	switch {
	case r.oneIn(10):
		// The pass may announce none of these, so they are not noted.
		if r.element == "struct mixed" {
			return "s += " + place + ".z;"
		}
		return "s += (*(volatile $E *)&" + place + ")" + r.member() + ";"
	case r.oneIn(6):
		// These adjoin in steps of 2, and leave gaps in steps of 3.
		step := r.any("2", "2", "3")
		return "s += " + read("p["+step+" * $I]"+r.member()) + "; s ^= " + read("p["+step+" * $I + 1]"+r.member()) + ";"
	case structs && r.oneIn(2):
		return "{ $E copy = " + read(place) + "; s = s * 3 + copy" + r.member() + "; }"
	case structs:
		return "s += " + read(place+".x") + "; s ^= " + read(place+r.member()) + ";"
	}
	return r.rarely("if ($I & 2) ", "if (k > 2) ", "if (s & 1) ") + "s = s * 3 + " + read(place) + ";"
}

func (r *reading) loop() string {
	form, counter := r.header()
	var body string
	for range 1 + r.IntN(2) {
		body += r.statement() + " " + r.rarely("if (s % 16 == 0) break; ", "see(s); ", "if (s % 32 == 1) return s; ",
			"for (int t = 0; t < 2; t++) s ^= s >> 3; ")
	}
	// j and c are further inductions. A loop that counts by pointers needs c and p for itself.
	steps := "j += " + r.pick("1", "-1", "2") + "; "
	if !strings.Contains(form, "*end") {
		steps += r.rarely("if (s & 8) ") + "c += " + r.pick("1", "-1", "2") + "; " + r.rarely("{ const $E *t = p; p = q, q = t; } ")
	}
	if r.oneIn(4) {
		body = steps + body
	} else {
		body += steps
	}
	if strings.Contains(form, "$FIRST") {
		form = fill(form, "FIRST", r.statement())
	}
	code := fill("{ const $E *c = p; $J j = k; LOOP; "+form+" }", "BODY", body, "I", counter, "SITE", r.site(), "MEMBER", r.member(),
		"J", r.pick("int", "long", "unsigned char", "signed char", "short"))
	return r.pick("{ int row = 2; "+code+" }", "for (int row = 0; row < 3; row++) { "+code+" see(s); }")
}

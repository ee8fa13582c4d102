package generator

// Functions for lower-switch.

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// An index is what a switch tests, with the values that it can have.
type index struct {
	text      string
	bits      uint
	signed    bool
	promotion string // its type in the switch, if that is not int
}

func (g generator) switchIndex() index {
	all := []index{
		{"(_Bool)(x & 1)", 1, false, ""},
		{"(signed char)x", 8, true, ""},
		{"(unsigned char)x", 8, false, ""},
		{"(short)x", 16, true, ""},
		{"(unsigned short)x", 16, false, ""},
		{"(int)x", 32, true, ""},
		{"(int)x", 32, true, ""},
		{"(unsigned)x", 32, false, "unsigned"},
		{"(long long)x", 64, true, "long long"},
		{"x", 64, false, "u64"},
		{"(long long)(int)x", 32, true, "long long"},
		{"(long long)(unsigned)x", 32, false, "long long"},
		{"(int)(x & 15)", 4, false, ""},
		{"(enum { ONE = 1, TWO })x", 32, false, "unsigned"},
		{"(struct { int f : 3; }){x}.f", 3, true, ""},
		{"(struct { unsigned f : 5; }){x}.f", 5, false, ""},
		{"(struct { long long f : 40; }){x}.f", 40, true, "long long"},
		{"(__int128)((unsigned __int128)high << 64 | x)", 128, true, "__int128"},
		{"((unsigned __int128)high << 64 | x)", 128, false, "unsigned __int128"},
	}
	return all[g.IntN(len(all))]
}

func power(bits uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), bits) }

func plus(n *big.Int, delta int) *big.Int { return new(big.Int).Add(n, big.NewInt(int64(delta))) }

func (x index) bounds() (low, high *big.Int) {
	if x.signed {
		return new(big.Int).Neg(power(x.bits - 1)), plus(power(x.bits-1), -1)
	}
	return new(big.Int), plus(power(x.bits), -1)
}

// halves returns the low and high 64 bits of a number in two's complement.
func halves(n *big.Int) (low, high string) {
	upper, lower := new(big.Int).DivMod(new(big.Int).Mod(n, power(128)), power(64), new(big.Int))
	return fmt.Sprintf("%#xull", lower), fmt.Sprintf("%#xull", upper)
}

func (x index) literal(n *big.Int) string {
	low, high := halves(n)
	switch {
	case n.BitLen() < 31:
		return n.String()
	case x.bits == 128:
		return fmt.Sprintf("(%s)((unsigned __int128)%s << 64 | %s)", x.promotion, high, low)
	case x.promotion == "":
		return "(int)" + low
	}
	return "(" + x.promotion + ")" + low
}

// labelValues returns ascending values, in clusters around the ends of types. Where
// the index is promoted, a few are beyond what it can be.
func (g generator) labelValues(x index) []*big.Int {
	low, high := x.bounds()
	centres := []*big.Int{new(big.Int), new(big.Int), low, high, power(x.bits - 1), power(x.bits / 2), big.NewInt(-1 << g.IntN(40))}
	if (x.bits < 32 || strings.HasPrefix(x.text, "(long long)(")) && g.oneIn(4) {
		low, high = plus(low, -4), plus(high, 4)
	}
	var values []*big.Int
	for enough := 2 + g.IntN(14); len(values) < enough; {
		n, spread := plus(centres[g.IntN(len(centres))], -g.IntN(6)), []int{1, 1, 2, 5, 1000}[g.IntN(5)]
		for range 1 + g.IntN(8) {
			if n.Cmp(low) >= 0 && n.Cmp(high) <= 0 {
				values = append(values, n)
			}
			n = plus(n, 1+g.IntN(spread))
		}
	}
	slices.SortFunc(values, (*big.Int).Cmp)
	return slices.CompactFunc(values, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
}

func (g generator) labels(x index, values []*big.Int) []string {
	var labels []string
	for n := 0; n < len(values); n++ {
		label := "case " + x.literal(values[n])
		if n+1 < len(values) && g.oneIn(4) {
			n++
			label += " ... " + x.literal(values[n])
		}
		labels = append(labels, label+":")
	}
	if !g.oneIn(4) {
		labels = append(labels, "default:")
	}
	if g.oneIn(2) {
		g.Shuffle(len(labels), func(a, b int) { labels[a], labels[b] = labels[b], labels[a] })
	}
	return labels
}

// arm returns what follows a label. Many set variables and nothing else, so that edges differ only in their phis.
func (g generator) arm(inLoop bool) string {
	work := g.pick("u = $C;", "", "u += $C, v ^= u;", "v = $C;", "see($C);", "u = v, v = $C;", "if (y & 1) u = $C;",
		"switch (y) { case 0: u = $C; case 2 ... 3: v++; break; case 5: goto out; }")
	exits := []string{"break;", "break;", "", "return u + $C;", "goto out;", "if (y > 2) break;"}
	if inLoop {
		exits = append(exits, "continue;", "x += 1; continue;")
	}
	return fill(work+" "+g.pick(exits...), "C", fmt.Sprint(g.IntN(1000)))
}

// switchFunction also returns the inputs that tell a wrong comparison from the right one.
func (g generator) switchFunction() (body string, probes []string) {
	x := g.switchIndex()
	values := g.labelValues(x)
	form := g.pick(
		"$SWITCH",
		"for (unsigned t = 0; t <= y; t++, x -= y & 1) { $SWITCH see(u); }",
		"if (y != 4) { $SWITCH } else u = 9;",
		"for (unsigned t = 0; t < 3; t++) { $SWITCH x ^= u & 1; }",
		"if (once()) return 0; $SWITCH see(v);",
		"void *next = y & 2 ? &&out : &&last; $SWITCH goto *next; last: u++;",
	)
	labels := g.labels(x, values)
	var arms string
	for _, label := range labels {
		arms += "\n    " + label + " " + g.arm(strings.HasPrefix(form, "for")) + ";"
	}
	if g.oneIn(8) {
		arms = "do {" + arms + "\n  } while (++turns < y);" // the labels jump into a loop
	}
	statement := "switch (" + x.text + ") {" + arms + "\n  }"
	if x.bits == 128 {
		statement = "\n#ifdef __SIZEOF_INT128__\n  " + statement + "\n#endif\n"
	}

	low, high := x.bounds()
	for _, n := range append(values, low, high, new(big.Int)) {
		// The last is the same value in a type of half the width.
		for _, near := range []*big.Int{plus(n, -1), n, plus(n, 1), new(big.Int).Add(n, power(x.bits/2))} {
			low, high := halves(near)
			probes = append(probes, "{"+low+", "+high+"}")
		}
	}
	slices.Sort(probes)
	return "  unsigned u = 1, v = y, turns = 0;\n  " + fill(form, "SWITCH", statement) + "\n  u *= 3;\nout:\n  return u * 1009 + v;\n", slices.Compact(probes)
}

package analysis

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/ir"
)

func TestRulesAsPeopleSaveThem(t *testing.T) {
	l, err := ParseRules("\uFEFF# ours\r  ns::get , read:\tsource=*2,3+  # the rest too\r\nread: allocates if=nonzero\r\nns::Box::*: sink\r\n")
	if err != nil {
		t.Fatal(err)
	}
	source := []Arg{{N: 2, Indirect: true}, {N: 3, Rest: true}}
	for name, want := range map[string]Model{
		"ns::get":      {Source: source},
		"read":         {Source: source, Allocates: []Arg{{}}, If: NonZero},
		"ns::Box::run": {Sink: []Arg{{N: 1, Rest: true}}},
		"free":         {Frees: []Arg{{N: 1}}, Standard: true},
	} {
		if got, _ := l.Find(name); !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
}

func TestABadRuleIsNamedAndChangesNothing(t *testing.T) {
	for line, want := range map[string]string{
		"run sink=1":      "want NAME: EFFECT",
		"ns::run sink=1":  "want NAME: EFFECT",
		": sink=1":        `"" is not the name`,
		"a b: sink=1":     `"a b" is not the name`,
		"run(): sink=1":   `"run()" is not the name`,
		"run*: sink=1":    `"run*" is not the name`,
		"run: sinks=1":    `unknown effect "sinks"`,
		"run: sink=0":     `sink=0: "0" is not an argument`,
		"run: sink=1,":    `"" is not an argument`,
		"run: frees":      "frees needs an argument's number",
		"run: if=success": "want if=zero or if=nonzero",
	} {
		l := Library{}
		err := l.Parse("fine: sink=1\n" + line)
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) || len(l) > 0 {
			t.Errorf("%q gives %v and %v, want %q on line 2", line, l, err, want)
		}
	}
}

func TestACopyNeedsADestination(t *testing.T) {
	if _, err := ParseRules("join: copies=2\njoin: to=1\ndup: copies=1"); err == nil || !strings.HasPrefix(err.Error(), "dup copies, but") {
		t.Errorf("got %v", err)
	}
}

// A set may have too many numbers, but never too few: that would hide paths.
func TestSetsOfNumbersLoseNone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	samples := []int64{least, least + 1, -3, -2, -1, 0, 1, 2, 3, 5, 7, 9, most - 1, most}
	for range 5000 {
		x, set, has := samples[r.IntN(len(samples))], numbers(nil), true
		for range 8 {
			op, n, unsigned := ir.Eq+ir.Op(r.IntN(6)), samples[r.IntN(len(samples))], r.IntN(2) == 0
			less := x < n
			if unsigned {
				less = uint64(x) < uint64(n)
			}
			holds := map[ir.Op]bool{ir.Eq: x == n, ir.Ne: x != n, ir.Lt: less, ir.Le: less || x == n, ir.Gt: !less && x != n, ir.Ge: !less}[op]
			these := satisfying(op, n, unsigned)
			if these.overlaps(only(x)) != holds {
				t.Fatalf("%d %v %d, unsigned=%v: %v", x, op, n, unsigned, these)
			}
			if r.IntN(2) == 0 {
				set, has = set.intersect(these), has && holds
			} else {
				set, has = set.union(these), has || holds
			}
			if has && !set.overlaps(only(x)) {
				t.Fatalf("%v has lost %d", set, x)
			}
		}
	}
}

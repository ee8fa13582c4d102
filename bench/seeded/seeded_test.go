package seeded

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestEveryFaultIsPlantedApartAndCompiles(t *testing.T) {
	t.Parallel()
	faults, err := Faults()
	if err != nil {
		t.Fatal(err)
	}
	p, err := Plant(faults)
	if err != nil {
		t.Fatal(err)
	}
	differs := map[string]int{}
	for name, f := range p.files {
		faulty, corrected := strings.Split(f.render(Faulty), "\n"), strings.Split(f.render(Corrected), "\n")
		if len(faulty) != len(corrected) || len(faulty) != lines(f.render(Unmodified))+1 {
			t.Fatalf("the variants of %s differ in their lines", name)
		}
		testenv.Equal(t, "the words of the unmodified "+name, slices.Equal(strings.Fields(f.render(Unmodified)), strings.Fields(f.text)), true)
		for _, c := range f.changes {
			if c.texts[Faulty] != c.texts[Corrected] {
				differs[faults[c.fault].Name]++
			}
		}
		for _, s := range f.claims {
			if at := p.FaultsAt(faults[s.fault].Kind.Class(), name, f.lineOf(s.start)); len(at) != 1 {
				t.Errorf("%s shares a function in %s with another fault of its class: %v", faults[s.fault].Name, name, at)
			}
		}
	}
	testenv.Equal(t, "faults with a name and a twin of their own", len(differs), len(faults))
	for _, v := range Variants() {
		d := testenv.NewDir(t, nil)
		if err := p.Write(d.Path, v); err != nil {
			t.Fatal(err)
		}
		flags := []string{"-fsyntax-only", "-idirafter/usr/include", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"}
		d.Run(testenv.GCC(t).CC, append(flags, p.Sources()...)...).OK()
	}
}

const sample = `int one(void);
int one(void)
{
   a();
   return  1;
}
static int *two(int x,
                int y) {
   a();
   a();
}
`

func TestVariantsKeepTheirLines(t *testing.T) {
	t.Parallel()
	p, err := plant(map[string]string{"a.c": sample}, []Fault{
		{Kind: Lock, Edits: [][4]string{{"a.c", "one", "return 1;", "[-bad();\n-]{+good();+}\n@"}, {"a.c", "one", "", "int lock;\n"}}},
		{Kind: DoubleFree, Also: [][2]string{{"a.c", "two"}}},
		{Kind: Format, Add: map[string]string{"a.c": "int {+three+};"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for v, want := range map[Variant]string{
		Unmodified: "|int one(void)|{|   a();|   ||return  1;|}",
		Corrected:  "int lock;|int one(void)|{|   a();|   |good();|return  1;|}",
		Faulty:     "int lock;|int one(void)|{|   a();|   bad();||return  1;|}",
	} {
		testenv.Equal(t, string(v), strings.Join(strings.Split(p.files["a.c"].render(v), "\n")[1:9], "|"), want)
	}
	for class, want := range map[Class]string{Resources: ".0000000011111...", Taint: "..............22.", "": ".000000001111122."} {
		got := []byte(strings.Repeat(".", len(want)))
		for n := range got {
			for _, fault := range p.FaultsAt(class, "a.c", n+1) {
				got[n] = byte('0' + fault)
			}
		}
		testenv.Equal(t, "the fault of each line", string(got), want)
	}
}

func TestAnEditThatDoesNotFitIsNamed(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string][4]string{
		`in a.c: the anchor "b();" in one is missing`:                   {"a.c", "one", "b();"},
		`in a.c: the anchor "a();" in two is ambiguous: it is there 2 `: {"a.c", "two", "a();"},
		`in a.c: the function on is missing`:                            {"a.c", "on", "a();"},
		`in a.c: another edit has changed "return"`:                     {"a.c", "one", "return"},
		`cannot plant the fault misfit in b.c: there is no such file`:   {"b.c"},
	} {
		_, err := plant(map[string]string{"a.c": sample}, []Fault{{Name: "misfit", Edits: [][4]string{{"a.c", "one", "return 1;", "@"}, edit}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

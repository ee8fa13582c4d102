package account

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A tree is a project that changes at random. Its units are in two directories,
// some under equal names, and form a static library and a program.
type tree struct {
	*project
	random  *rand.Rand
	ninja   bool
	units   map[string]bool
	history []string
}

const everything = "--tree . " + forbid + " --pass stats --pass callgraph"

func (r *tree) pick() string {
	return slices.Sorted(maps.Keys(r.units))[r.random.IntN(len(r.units))]
}

// write takes few forms, so that a unit often goes back to bytes that it has had, or that another has.
func (r *tree) write(unit string) {
	r.units[unit] = true
	body := []string{"0", `system("")`, "shared()", "main()"}[r.random.IntN(4)]
	linkage := []string{"", "__attribute__((used)) static "}[r.random.IntN(2)]
	if linkage == "" {
		linkage = "__attribute__((weak)) "
	}
	r.Write(unit+".c", fmt.Sprintf("#include \"../shared.h\"\n%s%sint %s(void) { %sreturn %s; }\n",
		strings.Repeat("\n", r.random.IntN(2)), linkage, unit[len("p/"):], strings.Repeat("/**/", r.random.IntN(2)), body))
}

func (r *tree) writeHeader() {
	r.Write("shared.h", strings.Repeat("\n", r.random.IntN(2))+"int system(const char *), main(void);\n"+
		"static inline int shared(void) { return "+[]string{"1", `system("")`}[r.random.IntN(2)]+"; }\n")
}

// writeRules has the library made again when its list of members changes.
func (r *tree) writeRules() {
	var objects, edges string
	for _, unit := range slices.Sorted(maps.Keys(r.units)) {
		objects += " " + unit + ".o"
		edges += fmt.Sprintf("build %s.o: cc %[1]s.c | shared.h\n", unit)
	}
	const link = "main.o -Wl,--whole-archive lib.a -Wl,--no-whole-archive -o program"
	r.Write("build.ninja", "rule cc\n  command = $$CC -c $in -o $out\nrule ar\n  command = rm -f $out && ar qc $out $in\n"+
		"rule link\n  command = $$CC "+link+"\n"+edges+"build main.o: cc main.c\nbuild lib.a: ar"+objects+"\nbuild program: link main.o lib.a\n")
	r.Write("Makefile", "program: main.o lib.a\n\t$(CC) "+link+"\nlib.a: Makefile"+objects+"\n\trm -f $@ && ar qc $@"+objects+"\n"+
		"%.o: %.c shared.h\n\t$(CC) -c $< -o $@\n")
}

func (r *tree) build() string {
	return map[bool]string{false: "make -s -j2", true: "ninja -j2"}[r.ninja]
}

func (r *tree) disturb() {
	unit := r.pick()
	did := func(what string) { r.history = append(r.history, what+" "+unit) }
	switch r.random.IntN(12) {
	case 0, 1, 2:
		did("edit")
		r.write(unit)
	case 3:
		did("edit the header, not")
		r.writeHeader()
	case 4:
		unit = fmt.Sprintf("%c/u%d", "pq"[r.random.IntN(2)], r.random.IntN(3))
		did("add")
		r.write(unit)
		r.writeRules()
	case 5:
		if len(r.units) > 2 {
			did("delete")
			delete(r.units, unit)
			r.Take(unit + ".c")
			r.writeRules()
		}
	case 6:
		unit = []string{unit + ".o", "lib.a", "program", "*/*.o"}[r.random.IntN(4)]
		did("remove")
		r.Take(unit)
	case 7, 8:
		did("edit, and build without gimbal,")
		r.write(unit)
		r.sh(r.build())
	case 9:
		if r.random.IntN(2) == 0 {
			did("lose the cache, not")
			r.loseCache()
			break
		}
		did("lose some records, not")
		r.sh(fmt.Sprintf(`rm -rf "$GIMBAL_CACHE"/records/?[%s]`, []string{"0-3", "4-7", "8-b", "c-f"}[r.random.IntN(4)]))
	case 10:
		did("edit, and build only")
		r.write(unit)
		r.run(everything, r.build()+" "+unit+".o").OK()
	case 11:
		did("edit, and kill gimbal after compiling")
		r.write(unit)
		// The build goes on without its engine, and the result waits for that.
		r.Gimbal(slices.Concat([]string{"run"}, strings.Fields(everything), []string{"--", "sh", "-c",
			r.build() + " " + unit + ".o; kill -9 $PPID; " + r.build() + `; rm -r "$GIMBAL_RUN"`})...).Fails()
	}
}

// results is all that a clean build and an incremental one must agree in.
func (r *tree) results(o outcome) string {
	text := fmt.Sprint(o.Units, o.Functions, o.Passes[:2], *o.Passes[2].WholeBuild, o.Passes[2].Findings, o.sarif, r.Take("callgraph.*"))
	for _, unit := range o.UnitList {
		text += fmt.Sprintln(unit.Source, unit.Output)
	}
	return strings.ReplaceAll(text, r.Path, "")
}

func (r *tree) cleanResults() string {
	clean := &tree{project: newProject(r.t), ninja: r.ninja}
	clean.Take("*.c")
	for _, pattern := range []string{"*.[ch]", "?/*.c", "Makefile", "build.ninja"} {
		for name, text := range r.Files(pattern) {
			clean.Write(name, text)
		}
	}
	o := clean.run(everything, clean.build())
	if o.OK(); !o.Complete {
		r.t.Fatalf("a clean build is not complete:\n%s", o.Stderr)
	}
	return clean.results(o)
}

var hasFault = regexp.MustCompile(`without gimbal|lose|kill`)

// check builds, and removes what is named as unseen until the run is complete.
func (r *tree) check() (atOnce bool) {
	want, build := r.cleanResults(), r.build()
	for attempt := 0; ; attempt++ {
		o := r.run(everything, build)
		if o.OK(); o.Complete {
			if got := r.results(o); got != want {
				r.t.Fatalf("after %q, the results are called complete:\n%s\ngot  %s\nwant %s", r.history, o.Stderr, got, want)
			}
			return attempt == 0
		}
		if o.Count("unseen") == 0 || attempt == 3 || !slices.ContainsFunc(r.history, hasFault.MatchString) {
			r.t.Fatalf("after %q, and %d remedies, the run is not complete:\n%s", r.history, attempt, o.Stderr)
		}
		for _, unit := range o.UnitList {
			if file, _, _ := strings.Cut(unit.Output, "("); unit.State == "unseen" {
				_ = os.Remove(r.Join(file))
			}
			if unit.Cause == "ccache" {
				build = "CCACHE_RECACHE=1 " + r.build()
			}
		}
	}
}

func randomTrees(t *testing.T, seeds, rounds int) {
	testenv.Need(t, "ninja", "ccache")
	for seed := range seeds {
		ninja, cached := seed&1 != 0, seed&2 != 0
		t.Run(fmt.Sprintf("seed=%d,ninja=%t,ccache=%t", seed, ninja, cached), func(t *testing.T) {
			t.Parallel()
			r := &tree{project: newProject(t), random: rand.New(rand.NewPCG(uint64(seed), 11)), ninja: ninja, units: map[string]bool{}}
			if cached {
				r.use("ccache " + testenv.GCC(t).CC)
				r.Env = append(r.Env, "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime")
			}
			r.Take("*.c")
			r.Write("main.c", "int main(void) { return 0; }\n")
			for _, unit := range []string{"p/u0", "p/u1", "q/u0"} {
				r.write(unit)
			}
			r.writeHeader()
			r.writeRules()
			r.run(everything, r.build()).OK()
			atOnce := 0
			for range rounds {
				for range 1 + r.random.IntN(2) {
					r.disturb()
				}
				if r.check() {
					atOnce++
				}
			}
			t.Logf("%d of %d builds were complete at once", atOnce, rounds)
		})
	}
}

func TestRandomChangesNeverGiveAWrongCompleteResult(t *testing.T) {
	t.Parallel()
	randomTrees(t, 4, 5)
}

func TestManyRandomChanges(t *testing.T) {
	t.Parallel()
	testenv.Long(t)
	randomTrees(t, 40, 12)
}

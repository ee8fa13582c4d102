package findings

// The test binary doubles as the server of a pass that has old(x) become fresh(x, 0).

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		pass.Serve(modern())
	}
	testenv.Main(m)
}

type call struct {
	Function      string
	Start, Callee ir.Pos
	Text          ir.Range
}

func (c call) finding(at pass.Place) pass.Finding {
	closing := c.Text.End
	closing.Column--
	return pass.Finding{
		At: at, Rule: "old", Message: "old is obsolete", CWE: 477, Function: c.Function,
		Path:    []pass.Note{{At: c.Start, Message: "entering " + c.Function}, {At: at, Message: "calling <old>"}},
		Related: []pass.Note{{At: c.Callee, Message: "declared here"}},
		Fix: pass.Fix{Message: "use fresh", Edits: []pass.Edit{
			{At: c.Text, Old: "old", New: "fresh"}, {At: closing, Old: ")", New: ", 0)"},
		}},
	}
}

func modern() *pass.Pass {
	whole, file := pass.Bool("whole", false, "report from the whole-build step"), pass.String("file", "", "where stray() is reported")
	return &pass.Pass{
		Name: "modern", Doc: "find obsolete calls", Options: []pass.Option{whole, file},
		Rules: []pass.Rule{{ID: "old", Doc: "a call to old\n\nCall fresh {instead}."}, {ID: "other", Doc: "anything else"}},
		Run: func(c *pass.Context, fn *ir.Func) error {
			for i := range fn.CallsTo("old") {
				if found := (call{fn.Name(), fn.Pos(), i.Callee().Pos(), i.Range()}); whole.Get(c) {
					c.Emit(found)
				} else {
					c.Report(found.finding(i))
				}
			}
			for i := range fn.CallsTo("drop", "n::S::drop") {
				c.Report(pass.Finding{At: i, Rule: "other", Message: "useless", Fix: pass.Fix{Edits: []pass.Edit{{At: i, New: "(void)\n0"}}}})
			}
			for i := range fn.CallsTo("sized") {
				c.Report(pass.Finding{At: i, Rule: "other", Message: "name the size", Fix: pass.Fix{Edits: []pass.Edit{{At: i, New: fmt.Sprintf("sized(%v)", i.Arg(0))}}}})
			}
			for i := range fn.CallsTo("fatal") {
				c.Report(pass.Finding{At: i, Message: "fatal", Severity: pass.SeverityError})
			}
			for i := range fn.CallsTo("unruly") {
				c.Report(pass.Finding{At: i, Rule: "odl", Message: "undeclared"})
			}
			for range fn.CallsTo("stray") {
				for _, n := range []int{1, 2, 5000, 1 << 30} {
					at := ir.Range{Start: ir.Pos{File: file.Get(c), Line: min(n, 2), Column: n}, End: ir.Pos{File: file.Get(c), Line: n, Column: n + 1}}
					far := ir.Pos{File: file.Get(c), Line: n, Column: 1}
					c.Report(pass.Finding{At: at, Message: "100%s stray", Path: []pass.Note{{At: far}, {Message: "nowhere"}}, Fix: pass.Fix{Edits: []pass.Edit{{At: at}}}})
				}
			}
			return nil
		},
		Gather: func(b *pass.Build) error {
			for origin, c := range pass.Facts[call](b) {
				c.Start, c.Callee, c.Text = origin.Locate(c.Start), origin.Locate(c.Callee), origin.LocateRange(c.Text)
				b.Report(c.finding(c.Text))
			}
			return nil
		},
	}
}

const declarations = "int old(int), fresh(int, int), drop(int), sized(int), fatal(void), unruly(void), stray(void);\n"

type project struct {
	*testenv.Dir
	t *testing.T
}

// newProject has each compile include the declarations, so that they move no line.
func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	p := &project{testenv.NewDir(t, files), t}
	p.Write("api.h", declarations)
	p.use(testenv.GCC(t).CC)
	return p
}

func (p *project) use(compiler string) {
	p.Env = append(p.Env, "CC="+compiler+" -fchecking -include "+p.Join("api.h"))
}

// run gives flags that start with a comma to the pass.
func (p *project) run(flags, build string) testenv.Result {
	p.t.Helper()
	args := strings.Fields("run --report report.json --sarif out.sarif --pass " + testenv.Self(p.t) + flags)
	return p.Gimbal(append(args, "--", "sh", "-c", build)...)
}

type place struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
	}
	Message struct{ Text string }
}

func (p place) String() string {
	at := p.PhysicalLocation
	return fmt.Sprintf("%s:%d:%d-%d:%d %s", at.ArtifactLocation.URI, at.Region.StartLine, at.Region.StartColumn, at.Region.EndLine, at.Region.EndColumn, p.Message.Text)
}

type result struct {
	RuleID, Level, BaselineState string
	Locations, RelatedLocations  []place
	Suppressions                 []struct{ Justification string }
	PartialFingerprints          map[string]string
	CodeFlows                    []struct {
		ThreadFlows []struct{ Locations []struct{ Location place } }
	}
	Fixes []struct {
		ArtifactChanges []struct {
			Replacements []struct {
				DeletedRegion   struct{ StartColumn, EndColumn int }
				InsertedContent struct{ Text string }
			}
		}
	}
}

func (p *project) results() []result {
	p.t.Helper()
	var log struct{ Runs []struct{ Results []result } }
	p.ReadJSON("out.sarif", &log)
	return log.Runs[0].Results
}

var printed = regexp.MustCompile(`(?m)^(?:\S*/)?([^/\s]+:\d+):\d+: (\w+): .*\[modern.*\]`)

// finds fails the test unless the terminal, the report and SARIF all have just these findings, each as "FILE:LINE LEVEL".
func (p *project) finds(r testenv.Result, want ...string) {
	p.t.Helper()
	var terminal, listed []string
	for _, match := range printed.FindAllStringSubmatch(r.Stderr, -1) {
		terminal = append(terminal, match[1]+" "+match[2])
	}
	for _, each := range p.results() {
		if at := each.Locations[0].PhysicalLocation; len(each.Suppressions) == 0 && each.BaselineState != "unchanged" {
			name := at.ArtifactLocation.URI
			listed = append(listed, fmt.Sprintf("%s:%d %s", name[strings.LastIndex(name, "/")+1:], at.Region.StartLine, each.Level))
		}
	}
	for _, list := range [][]string{terminal, listed, want} {
		slices.Sort(list)
	}
	if count := p.Report().Passes[0].Findings; !slices.Equal(terminal, want) || !slices.Equal(listed, want) || count != len(want) {
		p.t.Errorf("want %q; the terminal has %q, SARIF %q, and the report %d:\n%s", want, terminal, listed, count, r.Stderr)
	}
}

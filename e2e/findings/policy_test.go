package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const commented = `void f(void) {
  old(2); // gimbal:ignore modern a reason
  old(3);
  // gimbal:ignore old
  old(5);
  /* gimbal:ignore stats, modern/old: it is fine */
  // more about that
  old(8);
  // gimbal:ignore other the wrong rule
  old(10);
  // gimbal:ignore modern too far away

  old(13);
  old(sizeof "// gimbal:ignore modern in a string");
  old('"'); // gimbal:ignore modern after a quote
  old(16); // gimbal:ignore modernize another pass
  old(1'7); /* gimbal:ignore * all */
  old(sizeof R"x(")// gimbal:ignore modern )x");
  fatal(); // gimbal:ignore modern even an error
}
`

func TestACommentSuppressesAFinding(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.cpp": commented, "b.c": "void g(void) { old(1); } // gimbal:ignore old\n"})
	left := []string{"a.cpp:3 warning", "a.cpp:10 warning", "a.cpp:13 warning", "a.cpp:14 warning", "a.cpp:16 warning", "a.cpp:18 warning"}
	for _, text := range []string{commented, "\uFEFF" + strings.ReplaceAll(commented, "\n", "\r\n")} {
		for _, options := range []string{"", ",whole=true"} {
			p.Write("a.cpp", text)
			p.finds(p.run(options, "$CC -c a.cpp").OK().Says("6 findings (besides 6 suppressed)"), left...)
		}
	}
	var reasons []string
	for _, r := range p.results() {
		for _, s := range r.Suppressions {
			reasons = append(reasons, s.Justification)
		}
	}
	testenv.Equal(t, "the reasons", reasons, []string{"a reason", "", "it is fine", "after a quote", "all", "even an error"})
	p.finds(p.run("", "cp b.c made.c; $CC -Werror -c made.c; rm made.c").OK())
}

func TestSeverityIsSetForAPassOrARule(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.c": "void f(void) {\n old(1);\n drop(1);\n}\n", "b.c": "void g(void) { fatal(); }\n"})
	p.finds(p.run(" --severity modern=error --severity other=note", "$CC -c a.c").Fails(), "a.c:2 error", "a.c:3 note")
	testenv.Equal(t, "objects", len(p.Files("*.o")), 0)
	p.finds(p.run(" --severity *=error --severity modern/old=off", "$CC -w -c a.c").Fails(), "a.c:3 error")
	p.finds(p.run(" --severity modern=warning", "$CC -Werror -c a.c b.c").OK(), "a.c:2 warning", "a.c:3 warning", "b.c:1 warning")
	// The objects stay valid, and what they were let off is held against them again.
	p.finds(p.run(" --tree . --severity modern=note --severity old=error", "true").Fails().Says("2 reused"), "a.c:2 error", "a.c:3 note", "b.c:1 note")
	p.run(" --tree .", "true").Fails().Says("a.c:3:2: error: useless")

	p.Write("gimbal.toml", `severity = ["old=error"]`)
	p.finds(p.run(",whole=true", "$CC -c a.c").Fails(), "a.c:2 error", "a.c:3 warning")
	for flag, says := range map[string]string{"odl=off": `no such pass or rule; did you mean "old"`, "old=eror": `did you mean "error"`, "old": "then ="} {
		testenv.Equal(t, "the status", p.run(" --severity "+flag, "echo built").Says(says).Status, 2)
	}
}

func TestOnlyNewFindingsCountAgainstABaseline(t *testing.T) {
	t.Parallel()
	for _, options := range []string{"", ",whole=true"} {
		p := newProject(t, map[string]string{"a.c": "void f(int n) {\n n++;\n old(n);\n n--;\n}\nvoid g(void) {\n old(7);\n}\n"})
		p.run(options, "$CC -c a.c").OK()
		p.Write("base.sarif", p.Read("out.sarif"))
		flags := options + " --baseline base.sarif --severity old=error"

		p.Write("a.c", "\n\nvoid renamed(void) {\n    old(7); // moved\n}\r\nvoid f(int n) {\n\tn++;\n\n\told( n );\n\tn--;\n}\n")
		p.finds(p.run(flags, "$CC -c a.c").OK().Says("0 findings (besides 2 in the baseline)"))

		// The same line once more is new, and it is the one that has been added.
		p.Write("a.c", "void f(int n) {\n old(n);\n n++;\n old(n);\n n--;\n}\nvoid g(void) {\n old(8);\n}\n")
		p.finds(p.run(flags, "$CC -c a.c").Fails(), "a.c:2 error", "a.c:8 error")
		var states []string
		for _, r := range p.results() {
			states = append(states, r.BaselineState)
		}
		testenv.Equal(t, "the states", states, []string{"new", "unchanged", "new"})

		p.Write("b.c", "void g(void) {\n old(7);\n}\n")
		p.finds(p.run(flags, "$CC -c b.c").Fails(), "b.c:2 error")
		p.Take("a.c") // now the finding has moved
		p.finds(p.run(flags, "$CC -c b.c").OK())
	}
}

func TestOneMoreCallAmongArgumentsIsNew(t *testing.T) {
	t.Parallel()
	const source = "void h(int, ...);\nvoid f(void) {\n h(0,\n  old(1),\n  old(sizeof \"%s\"),\n%s  0);\n}\n"
	p := newProject(t, map[string]string{"a.c": fmt.Sprintf(source, "a/b", "")})
	p.finds(p.run("", "$CC -c a.c").OK(), "a.c:4 warning", "a.c:5 warning")
	p.Write("base.sarif", p.Read("out.sarif"))
	p.Write("a.c", fmt.Sprintf(source, "a/ b", "  old(3),\n  old(4), // gimbal:ignore old\n"))
	p.finds(p.run(" --baseline base.sarif", "$CC -c a.c").OK(), "a.c:5 warning", "a.c:6 warning")
}

func TestABaselineOfTheFirstReleaseOpens(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a b.c": "\n\nvoid f(void) { old(1); }\nvoid g(void) { old(1); }\n"})
	p.Write("base.sarif", "\uFEFF"+strings.ReplaceAll(testenv.ReadFile(t, "testdata/v1.sarif"), "\n", "\r\n"))
	r := p.Gimbal("run", "--pass", "forbid-calls,names=old", "--baseline", "base.sarif", "--", "sh", "-c", "$CC -c a*.c").OK()
	r.Says("a b.c:3:16: warning", "1 finding (besides 1 in the baseline)")
}

func TestABadBaselineIsRefusedBeforeTheBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.run(" --baseline missing", "touch built").Says("missing: no such file")
	const log = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": %q}}, "results": [%s]}]}`
	for text, says := range map[string]string{
		"": "it is empty", "{": "not SARIF", `{"version": 1}`: "not SARIF", "{}": "not SARIF 2.1.0",
		fmt.Sprintf(log, "lint", ""):                                                     "no run of gimbal",
		fmt.Sprintf(log, "gimbal", "") + "{}":                                            "more follows",
		fmt.Sprintf(log, "gimbal", `{"partialFingerprints": {"gimbalFinding/v1": "?"}}`): "no fingerprint",
	} {
		p.Write("base", text)
		testenv.Equal(t, "the status", p.run(" --baseline base", "touch built").Says("baseline: base", says).Status, 2)
	}
	testenv.Equal(t, "builds", len(p.Files("built")), 0)
}

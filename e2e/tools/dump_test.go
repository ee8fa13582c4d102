package tools_test

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// Markup that each format would act on, if it were not kept as text.
const (
	markup     = `</script><b>&amp;\N"`
	markupFile = `<b>&"\N.cpp`
)

func dump(t *testing.T, flags ...string) (*testenv.Dir, string) {
	t.Helper()
	d := testenv.NewDir(t, map[string]string{markupFile: `extern "C" int puts(const char *);
template <class b> int pick(b n) {
  switch (n) {
  case 1: return puts(` + strconv.Quote(markup) + `);
  case 2: case 7: return 3;
  }
  while (puts("")) {}
  return 0;
}
int plain(int n) { return pick(n); }
`})
	args := slices.Concat([]string{"dump"}, flags, []string{"--", "sh", "-c", `echo noise && "$0" -fchecking -c "$1"`, testenv.GCC(t).CXX, markupFile})
	return d, d.Gimbal(args...).OK().Says("noise").Stdout
}

func TestDumpText(t *testing.T) {
	t.Parallel()
	_, text := dump(t, "--only", "pick*", "--pass", "lower-switch")
	if !strings.HasPrefix(text, "func pick") || strings.Contains(text, "switch") || strings.Contains(text, "plain") {
		t.Errorf("want only pick, without its switch:\n%s", text)
	}
	testenv.NewDir(t, nil).Gimbal("dump", "--format", "htm", "--", "true").Fails().Says(`"html"`)
}

func TestDumpJSON(t *testing.T) {
	t.Parallel()
	var document struct {
		Version   int
		Functions []struct {
			Symbol, File string
			Blocks       []struct {
				Instrs []struct {
					Callee string
					Line   int
					Args   []struct{ Text string }
				}
			}
		}
	}
	_, text := dump(t, "--format", "json")
	if err := json.Unmarshal([]byte(text), &document); err != nil || document.Version != 1 || len(document.Functions) != 2 {
		t.Fatalf("%v:\n%s", err, text)
	}
	pick, found := document.Functions[0], false
	for _, b := range pick.Blocks {
		for _, i := range b.Instrs {
			found = found || i.Callee == "puts" && i.Line == 4 && i.Args[0].Text == "&"+strconv.Quote(markup)
		}
	}
	if !found || pick.File != markupFile || pick.Symbol != "_Z4pickIiEiT_" {
		t.Errorf("pick is wrong:\n%s", text)
	}
}

func TestDumpDOTAsGraphvizDrawsIt(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "dot")
	d, text := dump(t, "--format", "dot")
	d.Write("x.dot", text)
	svg := d.Run("dot", "-Tsvg", "x.dot").OK().Quiet().Stdout
	for _, want := range []string{strconv.Quote(markup), markupFile, ">plain"} {
		if !strings.Contains(html.UnescapeString(svg), want) {
			t.Errorf("the drawing lacks %s:\n%s", want, svg)
		}
	}
	if boxes, blocks := strings.Count(svg, `class="node"`), strings.Count(text, `[label="b`); boxes != blocks {
		t.Errorf("%d boxes for %d blocks", boxes, blocks)
	}
}

func TestDumpHTML(t *testing.T) {
	t.Parallel()
	flags := []string{"--format", "html", "--pass", "identity,at=late", "--pass", "lower-switch"}
	_, page := dump(t, flags...)
	if _, again := dump(t, append(flags, "--isolate")...); again != page {
		t.Error("two runs give different pages")
	}
	if strings.Contains(page, "<b>") || strings.Count(page, "</script>") != 1 || regexp.MustCompile(`src=|https?:|@import`).MatchString(page) {
		t.Errorf("the page has the user's markup, or needs another file:\n%s", page)
	}
	_, pick, _ := strings.Cut(page, `<section id="f0">`)
	pick, plain, _ := strings.Cut(pick, `<section id="f1">`)
	// The columns are in GCC's order, and only the second is the work of a pass.
	inOrder := regexp.MustCompile(`(?s)return puts\(` + regexp.QuoteMeta(strconv.Quote(markup)) +
		`.*before lower-switch.*>switch n.*after lower-switch.*class="new".*before identity.*after identity`)
	if !inOrder.MatchString(html.UnescapeString(pick)) {
		t.Errorf("pick is wrong:\n%s", pick)
	}
	if !strings.Contains(plain, "<span>before lower-switch</span><span>after lower-switch</span>") || strings.Contains(plain, `class="new"`) {
		t.Errorf("plain should have one column for lower-switch:\n%s", plain)
	}
}

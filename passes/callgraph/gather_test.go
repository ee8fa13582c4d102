package callgraph_test

// These tests give Gather the facts and links of made-up builds.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/callgraph"
)

type build struct{ request *wire.GatherRequest }

// newBuild takes units as "a.c = text", with the text of callgraph.Fact.
func newBuild(units ...string) build {
	b := build{&wire.GatherRequest{Directory: []byte("/src")}}
	for _, unit := range units {
		source, text, _ := strings.Cut(unit, " = ")
		b.request.Units = append(b.request.Units, &wire.UnitFacts{
			Source: []byte(source), Directory: []byte("/src"), Facts: [][]byte{callgraph.Fact(source, text)},
		})
	}
	return b
}

func (b build) link(path string, units []uint32, libraries ...uint32) build {
	b.request.Programs = append(b.request.Programs, &wire.Program{
		Path: []byte("/src/" + path), Units: units, Libraries: libraries, Shared: strings.HasSuffix(path, ".so"),
	})
	return b
}

func units(indexes ...uint32) []uint32 { return indexes }

type result struct {
	Functions []struct {
		ID, Symbol, File string
		Copies           int
		Programs         []string
		Truncated        bool
	}
	Calls []struct {
		Caller, Callee, Via string
		Ambiguous           bool
		Programs            []string
	}
	Cycles   []struct{ Functions []string }
	findings []string
	files    map[string]string
}

func (b build) gather(t *testing.T, options ...string) (r result) {
	t.Helper()
	p, reply := callgraph.Pass.Host(), &wire.GatherReply{}
	b.request.Options = map[string]string{}
	for _, option := range p.Info.Options {
		b.request.Options[option.Name] = option.DefaultValue
	}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		b.request.Options[name] = value
	}
	if err := p.Gather(t.Context(), b.request, reply); err != nil {
		t.Fatal(err)
	}
	r.files = map[string]string{}
	for _, output := range reply.Outputs {
		r.files[output.Option] = string(output.Contents)
	}
	for _, f := range reply.Findings {
		r.findings = append(r.findings, fmt.Sprint(f.Severity, " ", f.Message))
	}
	if text := r.files["json"]; text != "" {
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// want compares a line for each call and cycle, and for each function with something to say.
func (r result) want(t *testing.T, want ...string) {
	t.Helper()
	var lines []string
	for _, f := range r.Functions {
		if more := word(f.Copies > 0, fmt.Sprint("x", f.Copies)) + word(f.Programs != nil, fmt.Sprint(f.Programs)) + word(f.Truncated, "..."); more != "" {
			lines = append(lines, f.ID+more)
		}
	}
	for _, c := range r.Calls {
		lines = append(lines, c.Caller+" -> "+c.Callee+word(c.Via != "", "via "+c.Via)+word(c.Ambiguous, "perhaps")+word(c.Programs != nil, fmt.Sprint(c.Programs)))
	}
	for _, c := range r.Cycles {
		lines = append(lines, fmt.Sprint("cycle ", c.Functions))
	}
	wantOutline(t, lines, want...)
}

func TestOneSourceBuiltInTwoWays(t *testing.T) {
	sources := []string{
		"client.c = request:; reply: transfer", "link.c = transfer: request; same:", "link.c = transfer: reply; same:", "server.c = reply:; serve: transfer",
	}
	got := newBuild(sources...).link("client", units(0, 1)).link("server", units(2, 3)).gather(t)
	got.want(t, "reply [client]", "reply#2 [server]", "transfer [client]", "transfer#2 [server]",
		"reply -> transfer", "serve -> transfer#2", "transfer -> request", "transfer#2 -> reply#2")
	testenv.Equal(t, "the findings", got.findings, nil)

	sources[1], sources[2] = sources[2], sources[1]
	swapped := newBuild(sources...).link("client", units(0, 2)).link("server", units(1, 3)).gather(t)
	testenv.Equal(t, "the files with the variants in another order", swapped.files, got.files)

	if unlinked := newBuild(sources...).gather(t); len(unlinked.findings) != 1 {
		t.Errorf("with no link known, got %q, want the possible cycle", unlinked.findings)
	}
}

func TestAUnitInTwoProgramsJoinsNoPathsOfTheirs(t *testing.T) {
	b := newBuild("lib.c = f: g; h: k", "one.c = main: f; g: h; k:", "two.c = other: h; g:; k: f").link("one", units(0, 1)).link("two", units(0, 2))
	got := b.gather(t)
	got.want(t, "g [one]", "g#2 [two]", "k [one]", "k#2 [two]",
		"f -> g perhaps [one]", "f -> g#2 perhaps [two]", "g -> h", "h -> k perhaps [one]", "h -> k#2 perhaps [two]", "k#2 -> f", "main -> f", "other -> h")
	if strings.Contains(got.files["dot"], "red") {
		t.Errorf("a cycle is drawn:\n%s", got.files["dot"])
	}
	b.gather(t, "root=main").want(t, "g [one]", "k [one]", "f -> g perhaps [one]", "g -> h", "h -> k perhaps [one]", "main -> f")
}

func TestEachProgramHasItsOwnCycles(t *testing.T) {
	got := newBuild("lib.c = f: hook; g: f; h: g", "one.c = hook: g", "three.c = hook:", "two.c = hook: f").
		link("one", units(0, 1)).link("one-again", units(0, 1)).link("three", units(0, 2)).link("two", units(0, 3)).gather(t)
	testenv.Equal(t, "the cycles", fmt.Sprint(got.Cycles), "[{[f g hook]} {[f hook#3]}]")
	testenv.Equal(t, "the findings", got.findings, []string{
		"WARNING recursion across files: f reaches itself in 3 calls\n  lib.c:2:0: f calls hook\n  one.c:2:0: hook calls g\n  lib.c:2:0: g calls f",
		"WARNING recursion across files: f reaches itself in 2 calls\n  lib.c:2:0: f calls hook\n  two.c:2:0: hook calls f",
	})
}

func TestSymbolsAreFoundAsTheLoaderFindsThem(t *testing.T) {
	newBuild(
		"app.c = main: near own deep malloc; own:; callback:; fallback:",
		"far.c = near:; deep:",
		"near.c = near: callback fallback own; own:; weak fallback:",
		"plugin.c = start: callback",
		"spare.c = spare: malloc",
		"tool.c = malloc:",
	).link("app", units(0), 2).link("far.so", units(1), 2).link("near.so", units(2), 1).link("plugin.so", units(3)).link("tool", units(5)).gather(t).want(t,
		"fallback [app]", "fallback#2 [near.so]", "malloc [tool]", "near [far.so]", "near#2 [near.so]", "own [app]", "own#2 [near.so]",
		"main -> near#2", "main -> own", "main -> deep", "main -> malloc#2",
		"near#2 -> callback", "near#2 -> fallback", "near#2 -> own#2",
		"spare -> malloc", "start -> callback")
}

func TestLibrariesThatOnlyLoadEachOther(t *testing.T) {
	newBuild("a.c = a: b", "b.c = b: a", "c.c = a:; b:").link("a.so", units(0), 1).link("b.so", units(1), 0).link("c", units(2, 99), 99).gather(t).
		want(t, "a [a.so]", "a#2 [c]", "b [b.so]", "b#2 [c]", "a -> b", "b -> a", "cycle [a b]")
}

// libtool compiles each source twice, and puts one of the objects in an archive that nothing may use.
func TestASourceBuiltTwiceAlikeIsThereOnce(t *testing.T) {
	const a, b = "a.c = a: own; static own: b", "b.c = b:"
	newBuild(a, a, b, b).link("lib.so", units(0, 2)).gather(t).want(t, "a.c:own x2", "a -> a.c:own", "a.c:own -> b")
}

func TestCopiesOfAHeadersFunctionMergeIfTheirCalleesDo(t *testing.T) {
	const header = "; static outer@h.h: inner; static inner@h.h: outer own; static leaf@h.h: "
	newBuild(
		"a.c = a: outer leaf"+header+"b", "b.c = b: outer leaf"+header,
		"c.c = c: outer leaf; static own:"+header+"b", "d.c = d: leaf; static leaf@h.h: *",
	).gather(t).want(t, "a.c:inner x2", "a.c:leaf x2", "a.c:outer x2",
		"a -> a.c:outer", "a -> a.c:leaf", "a.c:inner -> a.c:outer", "a.c:inner -> own", "a.c:leaf -> b", "a.c:outer -> a.c:inner",
		"b -> a.c:outer", "b -> b.c:leaf", // were the leaves one, b would reach itself
		"c -> c.c:outer", "c -> a.c:leaf", "c.c:inner -> c.c:outer", "c.c:inner -> c.c:own", "c.c:outer -> c.c:inner", "d -> d.c:leaf",
		"cycle [a.c:inner a.c:outer]", "cycle [c.c:inner c.c:outer]")
}

func TestRootsAndDepth(t *testing.T) {
	b := newBuild("a.c = main: sys_a; sys_a: own; static own: sys_a deep; deep:; sys_b: deep; operator[]: deep")
	b.gather(t, "root=sys_*", "depth=1").want(t, "a.c:own -> sys_a", "a.c:own -> deep", "sys_a -> a.c:own", "sys_b -> deep", "cycle [a.c:own sys_a]")
	b.gather(t, "root=main", "depth=1").want(t, "sys_a ...", "main -> sys_a", "cycle [sys_a]")
	b.gather(t, "root=main", "depth=0").want(t, "main ...")
	b.gather(t, "root=operator[]+sys_b").want(t, "operator[] -> deep", "sys_b -> deep")
	b.gather(t, "root=a.c:*", "depth=0").want(t, "a.c:own ...", "cycle [a.c:own]")
	b.gather(t, "depth=1").want(t, "sys_a ...", "main -> sys_a", "operator[] -> deep", "sys_b -> deep", "cycle [sys_a]")

	got := b.gather(t, "root=mian+x*+[")
	testenv.Equal(t, "the files", slices.Collect(maps.Keys(got.files)), nil)
	testenv.Equal(t, "the findings", got.findings, []string{
		"ERROR root=mian matches no function in the graph; the nearest name is main",
		"ERROR root=x* matches no function in the graph",
		"ERROR root=[ matches no function in the graph, and is not a valid glob",
	})
}

func TestAWayThroughSystemFunctionsKeepsItsProgram(t *testing.T) {
	b := newBuild("lib.c = f: sort; static sort@/usr/s.h: step; static step@/usr/s.h: sort less", "one.c = main: f; less:", "two.c = less:").
		link("one", units(0, 1)).link("two", units(0, 2))
	b.gather(t, "system=false", "root=main").want(t, "less [one]", "f -> less via sort perhaps [one]", "main -> f")
}

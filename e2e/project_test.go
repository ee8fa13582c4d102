package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// report has the keys of --report that scripts may rely on.
type report struct {
	Units, Functions, Restarts int
	Passes                     []struct {
		Name                                  string
		Functions, Changed, Findings, Skipped int
	}
}

const (
	readOnly = "--pass stats --pass forbid-calls,names=gets+system"
	allThree = "--isolate " + readOnly + " --pass lower-switch"
	forbid   = "--pass forbid-calls,names=system"
)

func runArgs(flags string, command ...string) []string {
	return slices.Concat([]string{"run"}, strings.Fields(flags), []string{"--"}, command)
}

// run runs command under gimbal, which must succeed, and returns its report.
func run(t *testing.T, d *testenv.Dir, flags string, command ...string) (testenv.Result, report) {
	t.Helper()
	result := d.Gimbal(runArgs(flags+" --report report.json", command...)...).OK()
	return result, readReport(t, d)
}

func readReport(t *testing.T, d *testenv.Dir) (r report) {
	t.Helper()
	d.ReadJSON("report.json", &r)
	return r
}

func (r report) want(t *testing.T, units, functions int) {
	t.Helper()
	if r.Units != units || r.Functions != functions {
		t.Errorf("the report has %d units and %d functions, want %d and %d", r.Units, r.Functions, units, functions)
	}
}

func (r report) changed(pass string) (n int) {
	for _, p := range r.Passes {
		if p.Name == pass {
			n += p.Changed
		}
	}
	return n
}

const (
	// pickSource has one function, with a switch and a forbidden call.
	pickSource = `#include <stdlib.h>
int pick(int n) {
	switch (n) {
	case 1: return rand() * 0 + 10;
	case 5: return 20;
	case 9: return system("true");
	default: return -1;
	}
}
`
	pickFinding = "pick.c:6:"
	mainSource  = `#include <stdio.h>
extern "C" int pick(int);
int main() { printf("%d %d %d\n", pick(1), pick(5), pick(2)); }
`
	mainPrints = "10 20 -1\n"
)

// project makes a program of two units and two functions, in C and C++.
func project(t *testing.T) *testenv.Dir {
	t.Helper()
	return testenv.NewDir(t, map[string]string{
		"pick.c":   pickSource,
		"main.cpp": mainSource,
		"Makefile": "CFLAGS = -O2 -fchecking\nCXXFLAGS = $(CFLAGS)\nprogram: pick.o main.o\n\t$(CXX) $(CFLAGS) -o $@ $^\n",
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(p C CXX)
add_compile_options(-O2 -fchecking)
add_library(pick STATIC pick.c)
add_executable(program main.cpp)
target_link_libraries(program pick)
`,
	})
}

// buildProject builds the project with all three passes, and checks their work.
func buildProject(t *testing.T, d *testenv.Dir, program string, command ...string) {
	t.Helper()
	result, r := run(t, d, allThree, command...)
	if output := result.Stdout + result.Stderr; strings.Count(output, pickFinding) != 1 || strings.Contains(output, "no pass") {
		t.Errorf("want one finding at %s and no unhooked compiler:\n%s", pickFinding, output)
	}
	r.want(t, 2, 2)
	if r.changed("lower-switch") != 1 {
		t.Errorf("lower-switch changed %d functions, want 1", r.changed("lower-switch"))
	}
	wantPrints(t, d, program)
}

func wantPrints(t *testing.T, d *testenv.Dir, program string) {
	t.Helper()
	if got := d.Run(program).OK().Stdout; got != mainPrints {
		t.Errorf("%s printed %q, want %q", program, got, mainPrints)
	}
}

// manyUnits makes a Makefile for units of several functions, each with a switch.
func manyUnits(t *testing.T, units, functions int) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, nil)
	if _, err := workload.Switches(workload.Options{Dir: d.Path, CC: testenv.GCC(t).CC, Flags: []string{"-fchecking"}}, units, functions); err != nil {
		t.Fatal(err)
	}
	return d
}

func wantSameObjects(t *testing.T, got, want map[string]string) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d objects, want %d", len(got), len(want))
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs", name)
		}
	}
}

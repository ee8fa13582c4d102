// Package taint has a pass that follows input to commands and format strings.
package taint

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

var rules = pass.Parse(pass.Input("rules", "", "a file of more sources, sinks and cleaners").GatherOnly(), analysis.ParseRules)

// Pass is taint.
var Pass = &pass.Pass{
	Name: "taint",
	Doc: `report input that reaches a command or a format string

Input is what read, recv, fgets, getenv and their like return, and main's argv. It is
followed through fields, copies and calls, across the files of the build. Annotations
such as __attribute__((gimbal("cleans"))) and the rules file name more functions.`,
	Options: []pass.Option{rules},
	Rules: []pass.Rule{
		{ID: "command", Doc: `input is run as a command

Whoever controls the input can run any program. Start a fixed program with an exec
function, and give it the input as an argument. If a function of yours makes the input
safe, annotate it with gimbal("cleans").`},
		{ID: "format", Doc: `input is used as a format string

Whoever controls the input can read and write memory with %s and %n. Print it with "%s".`},
	},
	RunUnit: analysis.EmitBodies,
	Gather: func(b *pass.Build) error {
		library, err := rules.Get(b)
		if err != nil {
			return err
		}
		return analysis.Check(b, library, analysis.Checker{Marks: analysis.Data, Enter: enter, Call: call})
	},
}

// enter marks the parameters that hold input from the start.
func enter(s *analysis.Step) {
	input := s.Model.Source
	if s.Name == "main" {
		input = []analysis.Arg{{N: 2, Rest: true}} // argv and envp
	}
	for _, v := range s.Values(input...) {
		s.Count("sources")
		s.Mark(v, "{} holds input")
	}
}

func call(s *analysis.Step) {
	for _, v := range commands(s) {
		s.Count("sinks: commands")
		s.Forbid(v, analysis.Fault{
			Rule: "command", CWE: 78,
			Message: "input from {} reaches the command of " + s.Name, Note: s.Name + " runs it",
		})
	}
	for _, v := range s.Values(s.Model.Format...) {
		s.Count("sinks: formats")
		s.Forbid(v, analysis.Fault{
			Rule: "format", CWE: 134,
			Message: "input from {} reaches the format of " + s.Name, Note: s.Name + " takes it as its format",
		})
	}
	for _, v := range s.Values(s.Model.Source...) {
		s.Count("sources")
		s.Mark(v, "input comes from "+s.Name)
	}
	for _, v := range s.Values(s.Model.Cleans...) {
		s.Count("cleaners")
		s.Clear(v)
	}
}

// commands returns what a call runs. A program's arguments are only data to it, except the one after a shell's -c.
func commands(s *analysis.Step) []analysis.Value {
	var args []analysis.Value
	switch {
	case !s.Model.Standard:
	case strings.HasPrefix(s.Name, "execl"):
		args = s.Values(analysis.Arg{N: 2, Rest: true})
	case strings.HasPrefix(s.Name, "execv"):
		args = elements(s, 2)
	case strings.HasPrefix(s.Name, "posix_spawn"):
		args = elements(s, 5)
	}
	run := s.Values(s.Model.Sink...)
	if n := slices.IndexFunc(args, func(v analysis.Value) bool { return v.Text() == "-c" }); n > 0 && n+1 < len(args) {
		// A name that is not known may be that of a shell.
		if strings.HasSuffix(args[0].Text(), "sh") || args[0].Text() == "" {
			run = append(run, args[n+1])
		}
	}
	return run
}

func elements(s *analysis.Step, arg int) (values []analysis.Value) {
	for _, array := range s.Values(analysis.Arg{N: arg}) {
		values = append(values, s.Elements(array)...)
	}
	return values
}

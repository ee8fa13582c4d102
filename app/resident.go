package app

// What an engine offers to a process that keeps it beyond one build.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Digest stands for all that decides what the engine's passes do.
func (e *Engine) Digest() string { return e.passes.digestText() }

func (p *passSet) digestText() string { return fmt.Sprintf("%016x%s", p.digest.Sum64(), p.marks()) }

// marks end the digest. They tell the shim what it must know before it reads the source, and so
// before it has the plan: also when it only preprocesses, and talks to no engine.
func (p *passSet) marks() string {
	var marks []string
	if len(p.pins) > 0 {
		marks = append(marks, "+pin")
	}
	for _, step := range p.plan.Steps {
		if step.Info.Asks {
			marks = append(marks, "+asks")
		}
		for _, name := range step.Info.Attributes {
			marks = append(marks, "+@"+name)
		}
	}
	slices.Sort(marks)
	return strings.Join(slices.Compact(marks), "")
}

// Admit serves a compiler that has connected to another socket than the engine's
// own, until it hangs up or the engine stops. Unless digest is empty, the
// compiler must bring the same.
func (e *Engine) Admit(conn *transport.Conn, digest string) { <-e.units.Admit(conn, digest) }

// Failed is closed if the engine gives up. Stop then returns the cause.
func (e *Engine) Failed() <-chan struct{} { return e.tree.Failed() }

// A Status is an engine at one moment.
type Status struct {
	Digest        string            `json:"digest"`
	Report        report.Report     `json:"report"`
	ActorRestarts int               `json:"actor_restarts"`
	Actors        []supervisor.View `json:"actors"`
	Hops          []report.HopTime  `json:"hops"`
}

// Status waits for the actors to describe themselves until ctx ends.
func (e *Engine) Status(ctx context.Context) Status {
	return Status{e.Digest(), e.tally.Report(), e.tree.Restarts(), e.tree.View(ctx), e.policy.Hops.Times()}
}

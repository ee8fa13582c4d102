package ledger

// The results of PIN hooks. A function counts once for a server, however many
// of its hooks see it, so the sums are made when the ledger closes.

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
)

type hook struct {
	server *pinServer
	label  string
}

// A pinServer holds what one server's hooks have done, as sets of functions by their numbers.
type pinServer struct {
	step                             *plan.Step
	seen, changed, skipped, excluded map[uint32]bool
	skippedUnit                      bool // it has failed on the unit as a whole
	excludedUnit                     bool // its filter leaves the unit out
	lost                             bool // it can run no more hooks
}

// Register notes how a PIN server's start went. Its hooks are numbered after those of earlier ones.
func (l *Ledger) Register(started work.Registration) {
	set := func() map[uint32]bool { return map[uint32]bool{} }
	server := &pinServer{step: started.Step, seen: set(), changed: set(), skipped: set(), excluded: set(), excludedUnit: started.Excluded}
	l.servers = append(l.servers, server)
	for _, registered := range started.Hooks {
		l.hooks = append(l.hooks, hook{server, registered.Label})
	}
	if started.Failure != nil {
		server.skip(0)
		l.failHook(server, "on this unit", started.Failure)
	}
}

// AdmitHook reports whether an event's hook is to run, and otherwise counts it as excluded or skipped.
func (l *Ledger) AdmitHook(event *link.PinEvent) (bool, error) {
	if int(event.Hook) >= len(l.hooks) {
		return false, fmt.Errorf("the compiler names hook %d, which is not in the plan", event.Hook)
	}
	server := l.hooks[event.Hook].server
	if event.Number != 0 && !l.unit.Takes(server.step.Filter, string(event.File)) {
		server.exclude(event.Number)
		return false, nil
	}
	if l.hooksEnded || server.lost {
		server.skip(event.Number)
		return false, nil
	}
	return true, nil
}

func (s *pinServer) exclude(function uint32) { s.seen[function], s.excluded[function] = true, true }

// skip takes a function's number, or 0 for the whole unit.
func (s *pinServer) skip(function uint32) {
	if function == 0 {
		s.skippedUnit = true
	} else {
		s.skipped[function] = true
	}
}

// EnterHook counts a hook's result, and returns the patches that the compiler is to apply.
func (l *Ledger) EnterHook(result *work.HookResult) (patches []*link.PinPatch) {
	event := result.Event
	server, where := l.hooks[event.Hook].server, "at "+l.hooks[event.Hook].label
	if event.Number != 0 {
		where = fmt.Sprintf("on function '%s'", event.Name)
	}
	l.sums.Passes[server.step.Index].Retries += result.Retries
	if result.Failure != nil {
		where += Times(result.Retries)
		if server.lost = result.ServerLost; server.lost {
			where += ", and cannot go on in this unit"
		}
		server.skip(event.Number)
		l.failHook(server, where, result.Failure)
		return nil
	}
	if event.Number != 0 {
		server.seen[event.Number] = true
	}
	filtered := func(function uint32) bool { return !l.unit.Takes(server.step.Filter, result.Files[function]) }
	for _, function := range result.Seen {
		if server.seen[function] = true; filtered(function) {
			server.exclude(function)
		}
	}
	if result.ShutDown {
		l.hooksEnded = true
		l.remarkOnUnit(server.step, link.Diagnostic_NOTICE,
			fmt.Sprintf("gimbal: pass '%s' has shut the compiler down %s, so its output is unfinished", server.step.Info.Name, where))
	}
	rule := l.Settings.Narrow
	for _, edit := range result.Edits {
		if filtered(edit.Number) {
			continue
		}
		function := narrow.Function{Name: edit.Name, Source: string(l.unit.Hello.Source), Number: int(edit.Number)}
		if rule.Active() {
			l.hookEdits.Note(rule, function, true)
		}
		if rule.Includes(function) {
			server.changed[edit.Number], patches = true, append(patches, edit.Patch)
		} else {
			server.excluded[edit.Number] = true
		}
	}
	return patches
}

func (l *Ledger) failHook(server *pinServer, where string, cause error) {
	level, text := l.fail(server.step, where, cause)
	l.hooksEnded = l.hooksEnded || level == link.Diagnostic_ERROR
	l.remarkOnUnit(server.step, level, text)
}

func (l *Ledger) remarkOnUnit(step *plan.Step, level link.Diagnostic_Severity, text string) {
	l.remarks = append(l.remarks, remark{step: int32(step.Index), level: level, text: text})
}

// countHooks turns the servers' sets into sums, for a unit with so many functions.
func (l *Ledger) countHooks(functions int) {
	l.sums.Narrowed.Add(l.hookEdits)
	for _, server := range l.servers {
		pass := &l.sums.Passes[server.step.Index]
		pass.Functions, pass.Changed, pass.Skipped, pass.Excluded = 0, len(server.changed), len(server.skipped), len(server.excluded)
		for function := range server.seen {
			if l.functions[function] = true; !server.skipped[function] && !server.excluded[function] {
				pass.Functions++
			}
		}
		for function := range server.skipped {
			l.functions[function] = true
		}
		if server.excludedUnit {
			pass.Excluded = functions
		}
		if server.skippedUnit {
			pass.Skipped = max(functions, pass.Skipped, 1)
		}
	}
}

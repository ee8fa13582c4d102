package actors

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// pinBooks hold the results of a unit's PIN servers until its ledger closes.
// A function counts once for a server, however many hooks see it.
type pinBooks struct {
	crew  *Crew
	hello *link.Hello

	mu       sync.Mutex
	accounts map[*PinPass]*pinAccount
	hooks    []*pinAccount // as the compiler numbers them
	labels   []string
	remarks  []remark
	narrowed narrow.Outcome
	failed   bool
	over     bool // no more hooks are to run
	settled  bool
}

type pinAccount struct {
	pass                             *PinPass
	seen, changed, skipped, excluded map[uint32]bool
	retries                          int
	lost                             bool // it has failed on the unit as a whole
	mourned                          bool // the user has been told that no more processes can be had
}

func (b *pinBooks) open(crew *Crew, hello *link.Hello) {
	b.crew, b.hello, b.accounts = crew, hello, map[*PinPass]*pinAccount{}
}

func (b *pinBooks) enrol(pass *PinPass, hooks []pin.Hook, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	set := func() map[uint32]bool { return map[uint32]bool{} }
	account := &pinAccount{pass: pass, seen: set(), changed: set(), skipped: set(), excluded: set(), lost: err != nil}
	b.accounts[pass] = account
	for _, hook := range hooks {
		b.hooks, b.labels = append(b.hooks, account), append(b.labels, hook.Label)
	}
	if err != nil {
		b.fail(pass, "on this unit", err)
	} else if b.hello.Role == link.Hello_LTO_LINK {
		pass.linked.Store(true)
	}
}

// admit reports whether a hook is to run, and otherwise counts it as skipped.
func (b *pinBooks) admit(f *pinFiring) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	account := b.accounts[f.pass]
	if b.over || account.mourned {
		account.skip(f.event)
	}
	return !b.over && !account.mourned
}

func (a *pinAccount) skip(event *link.PinEvent) {
	if event.Number == 0 {
		a.lost = true
	} else {
		a.skipped[event.Number] = true
	}
}

// enter counts a firing, and returns the patches that the compiler is to apply.
func (b *pinBooks) enter(f *pinFiring) (patches []*link.PinPatch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	account, where := b.accounts[f.pass], "at "+b.labels[f.event.Hook]
	account.retries += f.attempt
	if f.event.Number != 0 {
		where, f.seen = fmt.Sprintf("on function '%s'", f.event.Name), append(f.seen, f.event.Number)
	}
	if f.err != nil {
		if f.attempt > 0 {
			where += fmt.Sprintf(" %d times", f.attempt+1)
		}
		if account.mourned = f.broken != nil; account.mourned {
			where += ", and cannot go on in this unit"
		}
		account.skip(f.event)
		b.fail(f.pass, where, f.err)
		return nil
	}
	for _, number := range f.seen {
		account.seen[number] = true
	}
	if f.shutDown {
		b.over = true
		b.remark(f.pass, link.Diagnostic_NOTICE, fmt.Sprintf("pass '%s' has shut the compiler down %s, so its output is unfinished", f.pass.name(), where))
	}
	for _, edit := range f.edits {
		function, rule := narrow.Function{Name: edit.Name, Source: string(b.hello.Source), Number: int(edit.Number)}, b.crew.Settings.Narrow
		if rule.Active() {
			b.narrowed.Note(rule, function, true)
		}
		if rule.Includes(function) {
			account.changed[edit.Number], patches = true, append(patches, &link.PinPatch{Function: edit.Function, Patch: edit.Patch})
		} else {
			account.excluded[edit.Number] = true
		}
	}
	return patches
}

func (b *pinBooks) fail(pass *PinPass, where string, cause error) {
	level, text := link.Diagnostic_ERROR, fmt.Sprintf("pass '%s' failed %s", pass.name(), where)
	if b.crew.Settings.OnFailure == config.Skip {
		level, text = link.Diagnostic_NOTICE, text+", and is skipped there"
	} else {
		b.failed, b.over = true, true
	}
	b.remark(pass, level, text+": "+strings.TrimSpace(cause.Error()))
}

func (b *pinBooks) remark(pass *PinPass, level link.Diagnostic_Severity, text string) {
	b.remarks = append(b.remarks, remark{step: pass.Step.Index, diagnostic: &link.Diagnostic{Severity: level, Text: "gimbal: " + text}})
}

// settlePin carries the books over to the ledger.
func (u *unit) settlePin() {
	if u.pin == nil {
		return
	}
	b, l := &u.pin.books, &u.ledger
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.settled {
		return
	}
	b.settled = true
	for pass, account := range b.accounts {
		sums := &l.unit.Passes[pass.Step.Index]
		maps.Copy(l.functions, account.seen)
		maps.Copy(l.functions, account.skipped)
		maps.DeleteFunc(account.seen, func(number uint32, _ bool) bool { return account.skipped[number] || account.excluded[number] })
		sums.Functions, sums.Changed, sums.Skipped = len(account.seen), len(account.changed), len(account.skipped)
		sums.Retries, sums.Excluded = account.retries, len(account.excluded)
		if account.lost {
			sums.Skipped = max(int(u.finish.Pin.GetFunctions()), sums.Skipped, 1)
		}
	}
	b.noteGaps(u.finish.Pin, l)
	l.unit.Narrowed.Add(b.narrowed)
	l.remarks, l.unit.Failed = append(l.remarks, b.remarks...), l.unit.Failed || b.failed
}

func (b *pinBooks) noteGaps(finish *link.PinFinish, l *ledger) {
	note := func(hook uint32, add func(*pinGap)) {
		pass := b.hooks[hook].pass
		for _, warning := range pass.noteGap(b.crew.Residence != nil, b.labels[hook], add) {
			b.remark(pass, link.Diagnostic_NOTICE, warning)
		}
	}
	for _, missed := range finish.GetMissed() {
		note(missed.Hook, func(gap *pinGap) { gap.add(missed) })
		l.unit.Passes[b.hooks[missed.Hook].pass.Step.Index].Skipped += int(missed.Functions)
	}
	for _, hook := range finish.GetDeferred() {
		note(hook, func(gap *pinGap) { gap.units++ })
	}
}

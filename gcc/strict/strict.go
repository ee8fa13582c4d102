// Package strict finds the compilers that a build runs without gimbal's plugin.
//
// A seccomp filter holds each execve of the build until gimbal has looked at
// it. Every descendant inherits the filter, whatever its environment. This
// catches mistakes; it is no sandbox against a build that means to hide.
package strict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// Limit is the most that [Watch.Stop] returns. A list of that length may lack some.
const Limit = 1000

// Unhooked is a compile that reached no pass, or a program that could not be
// inspected and so may have been one.
type Unhooked struct {
	Compiler string // the real path of cc1, cc1plus, lto1 or Clang; empty if the program is unknown
	Clang    bool
	Source   string // as the compiler got it, so perhaps relative to Dir, or "-"; empty for lto1 or if unknown
	Dir      string // where the compiler ran
	Output   string // the absolute path of the driver's output; empty if unknown
	Cause    string // the likely one, in a few plain words
}

func (u Unhooked) compare(v Unhooked) int {
	return cmp.Or(cmp.Compare(u.Dir, v.Dir), cmp.Compare(u.Source, v.Source), cmp.Compare(u.Output, v.Output),
		cmp.Compare(u.Compiler, v.Compiler), cmp.Compare(u.Cause, v.Cause))
}

// A Watch looks at the programs that one build starts.
type Watch struct {
	stop int           // an eventfd, since the watcher sleeps in poll
	done chan struct{} // closed when the watcher has ended; until then it owns the rest

	found map[Unhooked]struct{}
	err   error
}

// watch takes over a listener.
func watch(l listener, in *inspector) (*Watch, error) {
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		l.close()
		return nil, err
	}
	w := &Watch{stop: stop, done: make(chan struct{}), found: map[Unhooked]struct{}{}}
	go func() {
		defer close(w.done)
		// From then on an execve fails, where it would otherwise wait for ever.
		defer l.close()
		w.err = w.serve(l, in)
	}()
	return w, nil
}

func (w *Watch) serve(l listener, in *inspector) error {
	l.shareCPU()
	for first := true; ; first = false {
		n, err := l.next(w.stop)
		if n == nil {
			return err
		}
		found, err := in.inspect(n)
		if err != nil && first { // gimbal's own child: no other would be readable either
			return fmt.Errorf("cannot inspect the build's processes, which takes the right to trace them (see kernel.yama.ptrace_scope): %w", err)
		}
		if err != nil {
			found = in.unknown(n, err)
		}
		// Only a caller that is still waiting runs the program, and is sure to have kept its pid.
		if waited, err := l.resume(n); err != nil {
			return err
		} else if waited {
			w.add(found)
		}
	}
}

func (w *Watch) add(found []Unhooked) {
	for _, u := range found {
		if len(w.found) < Limit {
			w.found[u] = struct{}{}
		}
	}
}

// Stop ends the watch, and returns what it found, sorted and without
// duplicates. With an error, that may not be all. Call it once, after the
// build's Wait: a process that outlives it can start no more programs.
func (w *Watch) Stop() ([]Unhooked, error) {
	found, err := w.end()
	if err != nil {
		err = fmt.Errorf("the watch on the build's compilers failed: %w", err)
	}
	return found, err
}

func (w *Watch) end() ([]Unhooked, error) {
	if _, err := unix.Write(w.stop, []byte{1, 7: 0}); err != nil {
		return nil, err
	}
	<-w.done
	err := errors.Join(w.err, unix.Close(w.stop))
	w.stop = -1
	return slices.SortedFunc(maps.Keys(w.found), Unhooked.compare), err
}

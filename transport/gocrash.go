package transport

import (
	"fmt"
	"slices"
	"strings"
)

const (
	sdk         = "github.com/gimbal-gcc/gimbal/"
	shownFrames = 20
)

// A goCrash reads what Go prints as a program dies: the cause, and then the stacks
// of what may be thousands of goroutines. It keeps the cause and the pass's stack.
type goCrash struct {
	cause       []string
	causeIsRead bool
	stack       *stack // the one to show
	reading     *stack
}

// A stack is one goroutine's frames, without those of the runtime and of what has called the pass.
type stack struct {
	frames   []frame
	function string // whose place is on the next line
	inPass   bool   // the SDK has called a pass on it
	library  bool   // the runtime or gRPC has started it
	pastPass bool
}

type frame struct {
	text     string
	repeated bool
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (c *goCrash) read(line string) {
	begins := hasPrefix(line, "panic: ", "fatal error: ", "runtime: goroutine stack exceeds", "runtime: out of memory",
		"runtime/cgo: ", "unexpected fault address", "SIGSEGV: ", "SIGBUS: ", "SIGILL: ", "SIGFPE: ", "SIGABRT: ", "SIGQUIT: ")
	if begins && (c.causeIsRead || len(c.cause) == excerptLines) { // the earlier one was no crash, since the server went on
		*c = goCrash{}
	}
	switch {
	case c.cause == nil && !begins, strings.HasPrefix(line, "runtime: sp="):
	case line == "runtime stack:":
		c.causeIsRead = true
	case strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:"):
		c.choose()
		c.causeIsRead, c.reading = true, &stack{}
	case c.reading != nil:
		c.reading.read(line)
	case !c.causeIsRead && len(c.cause) < excerptLines:
		c.cause = append(c.cause, line)
	}
}

// choose prefers the goroutine that has failed, which is the first. But any
// goroutine may be the one to find that a pass has used up the memory.
func (c *goCrash) choose() {
	if c.stack == nil || c.reading.inPass && !c.stack.inPass && (c.stack.library || len(c.stack.frames) == 0) {
		c.stack = c.reading
	}
}

// lines is nil if there was no crash.
func (c goCrash) lines() []string {
	if c.choose(); c.stack == nil {
		return nil
	}
	lines := slices.Clone(c.cause)
	for _, frame := range c.stack.frames {
		if frame.repeated {
			frame.text += ", recursively"
		}
		lines = append(lines, "  "+frame.text)
	}
	return lines
}

func (s *stack) read(line string) {
	place, isPlace := strings.CutPrefix(line, "\t")
	if !isPlace {
		s.function = line
		return
	}
	place, _, _ = strings.Cut(place, " +0x")
	place, _, _ = strings.Cut(place, " fp=0x")
	if creator, is := strings.CutPrefix(s.function, "created by "); is {
		creator, _, _ = strings.Cut(creator, " in goroutine ")
		s.library = hasPrefix(creator, "runtime.", "google.golang.org/grpc")
		s.add("on a goroutine from", creator, place)
	} else if arguments := strings.LastIndexByte(s.function, '('); arguments > 0 {
		s.add("in", s.function[:arguments], place)
	}
	s.function = ""
}

func (s *stack) add(preposition, function, place string) {
	s.inPass = s.inPass || hasPrefix(function, sdk+"internal/sdk/host.Run", sdk+"internal/sdk/host.Gather")
	s.pastPass = s.pastPass || s.inPass || len(s.frames) > 0 && strings.HasPrefix(function, sdk+"pass.(*Pass).")
	if s.pastPass || function == "panic" || hasPrefix(function, "runtime.", "internal/runtime/") {
		return
	}
	text := fmt.Sprintf("%s %s (%s)", preposition, function[strings.LastIndexByte(function, '/')+1:], place)
	if i := slices.IndexFunc(s.frames, func(f frame) bool { return f.text == text }); i >= 0 {
		s.frames[i].repeated = true
	} else if len(s.frames) < shownFrames {
		s.frames = append(s.frames, frame{text: text})
	}
}

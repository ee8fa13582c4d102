package pass

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// Emit keeps a fact for [Pass.Gather], which reads it with [Facts]. A fact is
// any value that encoding/json can write and read back, so only exported fields
// arrive. A pass may emit several types of fact, and 128 MiB in all.
func (c *Context) Emit(fact any) {
	if c.pass.Gather == nil {
		panic("pass " + c.pass.Name + " emits a fact, so it must set Gather")
	}
	encoded, err := json.Marshal(fact)
	if err != nil || fact == nil {
		panic(fmt.Sprintf("a %T cannot be a fact: %v", fact, err))
	}
	c.reply.Facts = append(c.reply.Facts, append(factTag(reflect.TypeOf(fact)), encoded...))
}

// factTag is what stands before a fact's JSON. A pointer counts as what it points to.
func factTag(t reflect.Type) []byte {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return []byte(t.String() + "\n")
}

// Facts yields each fact of type T with its origin: unit by unit, function by
// function, and then as emitted. The order is the same at any -j.
func Facts[T any](b *Build) iter.Seq2[*Origin, T] {
	tag := factTag(reflect.TypeFor[T]())
	return func(yield func(*Origin, T) bool) {
		for i, unit := range b.request.Units {
			for _, data := range unit.Facts {
				encoded, ok := bytes.CutPrefix(data, tag)
				if !ok {
					continue
				}
				var fact T
				if err := json.Unmarshal(encoded, &fact); err != nil {
					panic(fmt.Sprintf("a fact of type %T cannot be read back: %v", fact, err))
				}
				if !yield(b.origins[i], fact) {
					return
				}
			}
		}
	}
}

// An Origin is the run of the compiler that a fact comes from. Each has one
// *Origin, so a file that is compiled twice has two.
type Origin struct{ source, dir, root string }

// Source returns the main source file, named as [Origin.Locate] would. It is
// empty for a part of an LTO link.
func (o *Origin) Source() string { return o.Locate(ir.Pos{File: o.source}).File }

// Dir returns the compiler's working directory.
func (o *Origin) Dir() string { return o.dir }

// Locate turns a position in the unit into one for the whole build. Its file is
// relative to gimbal's working directory if it lies under that, and else absolute.
func (o *Origin) Locate(pos ir.Pos) ir.Pos {
	if pos.File == "" || strings.HasPrefix(pos.File, "<") { // <stdin>, <built-in>
		return pos
	}
	if !filepath.IsAbs(pos.File) {
		pos.File = filepath.Join(o.dir, pos.File)
	}
	pos.File = filepath.Clean(pos.File)
	if relative, err := filepath.Rel(o.root, pos.File); err == nil && filepath.IsLocal(relative) {
		pos.File = relative
	}
	return pos
}

// LocateRange is [Origin.Locate] for a range.
func (o *Origin) LocateRange(r ir.Range) ir.Range {
	return ir.Range{Start: o.Locate(r.Start), End: o.Locate(r.End)}
}

// A Build gives [Pass.Gather] the facts of a whole build, and takes its result.
// If Gather returns an error or panics, none of that is used.
type Build struct {
	context  Context // for options and counters
	request  *wire.GatherRequest
	reply    *wire.GatherReply
	origins  []*Origin
	programs []*Program
}

func (p *Pass) gather(ctx context.Context, request *wire.GatherRequest, reply *wire.GatherReply) error {
	b := &Build{
		context: Context{attempt: &attempt{ctx: ctx, pass: p, call: host.Call{Options: request.Options, Inputs: request.Inputs}, reply: &wire.Reply{}}},
		request: request, reply: reply,
	}
	for _, unit := range request.Units {
		b.origins = append(b.origins, &Origin{string(unit.Source), string(unit.Directory), string(request.Directory)})
	}
	b.readPrograms()
	err := p.Gather(b)
	reply.Counters = b.context.reply.Counters
	return err
}

// Incomplete reports whether facts may be missing: the build failed, or the pass
// did not run on all that was compiled. gimbal tells the user so too.
func (b *Build) Incomplete() bool { return b.request.Incomplete }

// Done returns a channel that is closed once nobody waits for the result.
func (b *Build) Done() <-chan struct{} { return b.context.Done() }

// Count is [Context.Count].
func (b *Build) Count(name string, n int) { b.context.Count(name, n) }

func (b *Build) option(name string) string { return b.context.option(name) }

// Warnf has gimbal print a warning, at a position from [Origin.Locate] or at none.
func (b *Build) Warnf(at ir.Pos, format string, args ...any) {
	b.report(wire.Finding_WARNING, at, fmt.Sprintf(format, args...))
}

// Errorf is like Warnf, but fails the run.
func (b *Build) Errorf(at ir.Pos, format string, args ...any) {
	b.report(wire.Finding_ERROR, at, fmt.Sprintf(format, args...))
}

// Notef is like Warnf, but only informs.
func (b *Build) Notef(at ir.Pos, format string, args ...any) {
	b.report(wire.Finding_NOTE, at, fmt.Sprintf(format, args...))
}

func (b *Build) report(severity wire.Finding_Severity, at ir.Pos, message string) {
	b.reply.Findings = append(b.reply.Findings, &wire.BuildFinding{
		Severity: severity, Message: validText(message),
		File: []byte(at.File), Line: uint32(max(at.Line, 0)), Column: uint32(max(at.Column, 0)),
	})
}

// WriteFile has gimbal replace the file that an [Output] option names, whole or
// not at all. Call it at most once for each.
func (b *Build) WriteFile(output Opt[string], contents []byte) {
	if output.kind != wire.OptionInfo_OUTPUT {
		panic("the option " + output.name + " names a file to write, so declare it with pass.Output")
	}
	if output.Get(b) != "" {
		b.reply.Outputs = append(b.reply.Outputs, &wire.Output{Option: output.name, Contents: slices.Clone(contents)})
	}
}

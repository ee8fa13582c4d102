package account

// One run of a compiler, from its hello to its output.

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// A Compile is one run of cc1, cc1plus or lto1.
type Compile struct {
	book                     *Book
	source, input, directory string
	link                     string // for an LTO partition, the id of its link
	partition                bool
	driver                   int // its process id; 0 if it was not found
	began                    int64
	stage                    record.Kind  // OBJECT, ASSEMBLY or PROGRAM; OTHER if it is not followed
	output                   string       // the driver's
	before                   *record.File // what was there at first
	stderr                   string       // where its errors go, as /proc names that
	stdout                   string       // likewise, if its output goes there
	options                  uint64       // a checksum of the driver's

	// The rest is set by Finish, noteInputs, noteOutput and Settle, in that order.
	finished atomic.Bool
	failed   bool // a pass could not be run to its end
	rejected bool // a finding was an error to it
	printed  []finding.Key
	results  *record.Results
	finish   *link.Finish

	readInputs, lookAtOutput sync.Once
	inputs                   []*record.Input
	ended                    int64           // when its driver was seen to have exited
	made                     *record.File    // its output then, if it was there
	labels                   map[string]bool // in that, if it is assembly
	id                       uint64          // of its record, once its output is known
	sum                      uint64          // of that output
	variant                  bool            // as in its record
	keyed                    bool            // the store knows ccache's key for it
}

func newCompile(b *Book, hello *link.Hello) *Compile {
	c := &Compile{
		book: b, source: string(hello.Source), input: string(hello.Input), directory: string(hello.Directory),
		link: hello.Link, partition: hello.Role == link.Hello_LTO_LINK, began: time.Now().UnixNano(),
	}
	if c.partition || len(hello.DriverOptions) == 0 || !b.follows.Load() {
		return c
	}
	options := toolchain.Split(string(hello.DriverOptions))
	c.stage, c.output = outputOf(options, c.input)
	c.options = xxhash.Sum64(hello.DriverOptions)
	if c.output != standardOutput {
		c.output = b.places.Of(c.directory, c.output)
		c.before, _ = object.Stat(c.output)
	} else {
		c.stdout = proc.Stdout(int(hello.Pid))
	}
	c.driver = proc.Ancestor(int(hello.Parent), string(hello.Driver))
	c.stderr = proc.Stderr(int(hello.Pid))
	// ccache takes the compiler's errors, in a pipe or a temporary file, and then prints them.
	if strings.HasPrefix(c.stderr, "pipe:") || strings.Contains(c.stderr, "stderr") {
		if parent, program := proc.Parent(c.driver); filepath.Base(program) == "ccache" {
			c.stderr = proc.Stderr(parent)
		}
	}
	return c
}

const standardOutput = "-"

// outputOf reads from a driver's options where it stops, and what it writes there.
func outputOf(options []string, input string) (stage record.Kind, output string) {
	stage = record.Kind_PROGRAM
	for i := 0; i < len(options); i++ {
		switch option := options[i]; {
		case option == "-o" && i+1 < len(options):
			i++
			output = options[i]
		case option == "-S":
			stage = record.Kind_ASSEMBLY
		case option == "-c" && stage != record.Kind_ASSEMBLY:
			stage = record.Kind_OBJECT
		}
	}
	stem := strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
	if input == "" {
		stem = "-"
	}
	switch {
	case output == "/dev/stdout":
		return stage, standardOutput
	case output != "":
		return stage, output
	case stage == record.Kind_OBJECT:
		return stage, stem + ".o"
	case stage == record.Kind_ASSEMBLY:
		return stage, stem + ".s"
	}
	return stage, "a.out"
}

// Finish takes the results, once the compiler has had its verdict. [Compile.Watch] comes next.
func (c *Compile) Finish(sums *report.Unit, sheet *facts.Sheet, finish *link.Finish) {
	c.failed, c.results, c.finish = sums.Failed, encode(sums, sheet), finish
	c.rejected, c.printed = sums.Rejected, sums.Printed
	c.finished.Store(true)
}

// Watch waits for the driver to exit, and stores the record if there is an output.
// It must look at once, since the build may move, rewrite or remove that.
func (c *Compile) Watch(ctx context.Context) {
	c.noteInputs()
	if c.driver == 0 || proc.Await(ctx, c.driver) != nil {
		return
	}
	for _, assembler := range proc.Readers(c.stdout) { // it may not even have begun its object
		_ = proc.Await(ctx, assembler)
	}
	c.noteOutput()
}

func (c *Compile) noteInputs() {
	c.readInputs.Do(func() {
		if c.stage != record.Kind_OTHER {
			c.inputs = c.book.inputs.versions(c.directory, c.finish, c.began)
		}
		c.finish = nil
	})
}

func (c *Compile) noteOutput() {
	c.noteInputs()
	c.lookAtOutput.Do(func() {
		c.ended = time.Now().UnixNano()
		if c.failed || c.stage == record.Kind_OTHER || c.output == standardOutput {
			return
		}
		if c.stage == record.Kind_PROGRAM { // the link gives its object
			if file, err := object.Stat(c.output); err == nil && !object.Same(file, c.before) {
				c.made = file
			}
			return
		}
		// The compiler itself writes assembly, and has begun that before its hello.
		file, err := object.Look(c.output)
		isNew := err == nil && (c.stage == record.Kind_ASSEMBLY || !object.Same(file, c.before))
		if isNew && (file.Shape.Source == "" || strings.HasSuffix(file.Shape.Source, filepath.Base(c.source)) || file.Shape.Kind != record.Kind_OBJECT) {
			if c.made = file; c.stage == record.Kind_ASSEMBLY {
				c.labels = object.Labels(file)
			}
			c.store(file.Sum, file)
		}
	})
}

// store makes the record for an output with the checksum. The file may be nil.
func (c *Compile) store(sum uint64, file *record.File) {
	c.sum = sum
	c.id = idOf(c.record())
	c.book.put(c.id, c.record(), file)
	c.book.hold(c.results)
}

// idOf is the same for compiles that have come to the same, in whichever run.
func idOf(r *record.Record) uint64 {
	unit := r.GetUnit()
	bare := &record.Unit{Source: unit.Source, Directory: unit.Directory, Results: unit.Results}
	data, _ := (&record.Record{Output: r.Output, Sum: r.Sum, Of: &record.Record_Unit{Unit: bare}}).MarshalVT()
	for _, input := range unit.Inputs {
		data = binary.LittleEndian.AppendUint64(append(data, input.Path...), input.Sum)
	}
	return xxhash.Sum64(data)
}

func (c *Compile) record() *record.Record {
	unit := &record.Unit{Source: c.source, Directory: c.directory, Inputs: c.inputs, Results: c.results, Variant: c.variant, Options: c.options, Run: c.book.run}
	if c.partition {
		unit.Source = "" // a temporary name
	}
	return &record.Record{Output: c.output, Sum: c.sum, Of: &record.Record_Unit{Unit: unit}}
}

// sourceRemains reports whether the file that was compiled is still there, as a probe's rarely is.
func (c *Compile) sourceRemains(now *checksums) bool {
	path := object.From(c.directory, c.input)
	if c.finished.Load() && len(c.inputs) > 0 && c.inputs[0].Path == c.input {
		sum, err := now.of(path)
		return err == nil && sum == c.inputs[0].Sum
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (c *Compile) hasOutputFile() bool {
	return c.stage != record.Kind_OTHER && c.output != standardOutput && c.output != os.DevNull
}

package trace

// The Trace Event Format, in its array form, which viewers open even if it is cut short.

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/outfile"
)

type chromeFile struct {
	file    *outfile.File
	buffer  *bufio.Writer // keeps the first error
	encoder *json.Encoder
	began   time.Time
	comma   string
	spans   int // those that overlap others
}

type chromeEvent struct {
	Name     string      `json:"name"`
	Category string      `json:"cat,omitempty"`
	Phase    string      `json:"ph"`
	Time     float64     `json:"ts"` // in microseconds, as is the duration
	Duration *float64    `json:"dur,omitempty"`
	Process  Group       `json:"pid"`
	Thread   int         `json:"tid"`
	ID       *localID    `json:"id2,omitempty"`
	Args     *chromeArgs `json:"args,omitempty"`
}

type localID struct {
	Local int `json:"local"`
}

type chromeArgs struct {
	Name    string `json:"name,omitempty"`
	Order   Group  `json:"sort_index,omitempty"`
	Request string `json:"request,omitempty"`
	Unit    string `json:"unit,omitempty"`
	Details
}

func createChromeFile(ctx context.Context, path string) (*chromeFile, error) {
	file, err := outfile.Spool(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &chromeFile{file: file, buffer: bufio.NewWriterSize(file, 128<<10), began: time.Now(), comma: "["}
	f.encoder = json.NewEncoder(f.buffer)
	f.encoder.SetEscapeHTML(false)
	for i, name := range []string{"faults", "servers", "workers", "actors"} {
		f.nameGroup(Faults+Group(i), name)
	}
	return f, nil
}

func (f *chromeFile) nameGroup(group Group, name string) {
	f.put(&chromeEvent{Name: "process_name", Phase: "M", Process: group, Args: &chromeArgs{Name: name}})
	f.put(&chromeEvent{Name: "process_sort_index", Phase: "M", Process: group, Args: &chromeArgs{Order: group}})
}

func (f *chromeFile) write(batch []Event) {
	var out chromeEvent
	var args chromeArgs
	var duration float64
	var id localID
	for i := range batch {
		e := &batch[i]
		args = chromeArgs{Request: e.Request.id(), Unit: e.Request.unit(), Details: e.Details}
		out = chromeEvent{Name: e.Name, Category: "engine", Time: f.micros(e.Began), Process: e.track.group, Thread: e.track.id, Args: &args}
		if e.kind == message {
			out.Name, out.Category, out.Args = strings.TrimPrefix(path.Ext(e.Name), "."), "message", nil
		}
		switch {
		case e.kind == trackName:
			out.Name, out.Phase, out.Time, args = "thread_name", "M", 0, chromeArgs{Name: e.Name}
			if e.track.group >= firstUnit {
				f.nameGroup(e.track.group, e.Name)
				args.Name = "unit"
			}
		case e.Ended.IsZero():
			out.Phase = "i"
		case e.Overlaps: // a viewer stacks these on rows of their own
			f.spans++
			out.Phase, out.ID, id.Local = "b", &id, f.spans
			f.put(&out)
			out.Phase, out.Time, out.Args = "e", f.micros(e.Ended), nil
		default:
			out.Phase, out.Duration, duration = "X", &duration, float64(e.Ended.Sub(e.Began))/1e3
		}
		f.put(&out)
	}
	_ = f.buffer.Flush()
}

func (f *chromeFile) micros(at time.Time) float64 { return float64(at.Sub(f.began)) / 1e3 }

func (f *chromeFile) put(event *chromeEvent) {
	_, _ = f.buffer.WriteString(f.comma)
	f.comma = ","
	_ = f.encoder.Encode(event)
}

func (f *chromeFile) close(keep bool) error {
	_, _ = f.buffer.WriteString("]\n")
	if err := f.buffer.Flush(); err != nil || !keep {
		return errors.Join(err, f.file.Discard())
	}
	return f.file.Commit()
}

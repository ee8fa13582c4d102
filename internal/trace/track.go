package trace

import (
	"strconv"
	"time"

	oteltrace "go.opentelemetry.io/otel/trace"
)

// A Group is a heading over tracks. Each unit is a group of its own, after these.
type Group int

// The groups, in the order in which a viewer shows them.
const (
	Faults Group = iota + 1
	Servers
	Workers
	Actors
	firstUnit
)

// A Track is one row of the picture.
type Track struct {
	tracer *Tracer
	group  Group
	id     int

	// These are of a unit's track.
	began time.Time
	name  string
	root  oteltrace.Span // nil without a collector
}

// A Request is what ties together the events of one snapshot, PIN hook or whole-build step.
type Request struct {
	Unit   *Track
	Number uint32 // within the unit
	Hook   bool   // PIN's hooks are numbered apart from snapshots
}

// An Event is a span, or an instant if it has no Ended.
type Event struct {
	Name         string
	Began, Ended time.Time
	Request      Request
	Details
	// Overlaps says that other spans of the track may begin during this one, and end after it.
	Overlaps bool
	Span     Span // if one was announced to a server

	kind  kind
	track *Track
}

// Details are what a viewer shows beside an event.
type Details struct {
	Function string `json:"function,omitempty"`
	Pass     string `json:"pass,omitempty"`
	Attempt  int    `json:"attempt,omitempty"`
	Fault    string `json:"fault,omitempty"`
	Outcome  string `json:"outcome,omitempty"`
	Cause    string `json:"cause,omitempty"`
}

type kind int

const (
	plain kind = iota
	message
	trackName
	wholeUnit
)

// Track adds a track to a group.
func (t *Tracer) Track(group Group, name string) *Track {
	if t == nil {
		return nil
	}
	track := &Track{tracer: t, group: group, id: t.nextID()}
	track.record(Event{Name: name}, trackName)
	return track
}

// Viewers expect the ids of groups and of tracks to be those of processes and threads, and so all different.
func (t *Tracer) nextID() int { return int(firstUnit) + int(t.tracks.Add(1)) }

// Unit adds the track of a unit, whose span lasts until End. For OpenTelemetry it is a trace of its own.
func (t *Tracer) Unit() *Track {
	if t == nil {
		return nil
	}
	id := t.nextID()
	return &Track{tracer: t, group: Group(id), id: id, began: time.Now(), root: t.collector.startRoot()}
}

// Name names a unit's track. It comes before any event of the unit's requests.
func (t *Track) Name(name string) {
	if t != nil {
		t.name = name
		t.record(Event{Name: name}, trackName)
	}
}

// End ends a unit's span.
func (t *Track) End(details Details) {
	if t != nil {
		t.record(Event{Name: "unit", Began: t.began, Ended: time.Now(), Request: Request{Unit: t}, Details: details}, wholeUnit)
	}
}

// Add records an event. One that has no Began happens now.
func (t *Track) Add(event Event) {
	if t == nil {
		return
	}
	if event.Began.IsZero() {
		event.Began = time.Now()
	}
	t.record(event, plain)
}

// Handled records that an actor has just handled a message. Only the file has these.
func (t *Track) Handled(name string, began time.Time) {
	if t != nil && t.tracer.file != nil {
		t.record(Event{Name: name, Began: began, Ended: time.Now()}, message)
	}
}

func (t *Track) record(event Event, as kind) {
	event.track, event.kind = t, as
	t.tracer.add(&event)
}

// id is unique in a run, and empty for no request.
func (r Request) id() string {
	if r.Unit == nil || r.Number == 0 {
		return ""
	}
	kind := "."
	if r.Hook {
		kind = ".hook"
	}
	return strconv.Itoa(r.Unit.id) + kind + strconv.Itoa(int(r.Number))
}

func (r Request) unit() string {
	if r.Unit == nil {
		return ""
	}
	return r.Unit.name
}

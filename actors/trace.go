package actors

// What a trace shows of actors, and of a snapshot's way through its unit.

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// observe returns what gives each actor a track for its messages.
func observe(tracer *trace.Tracer) func(supervisor.Role, supervisor.Behavior) supervisor.Observer {
	return func(role supervisor.Role, behavior supervisor.Behavior) supervisor.Observer {
		if tracer == nil {
			return nil
		}
		name := role.String()
		switch behavior := behavior.(type) {
		case *unit:
			return actorTrack{behavior.track}
		case *server:
			name += " " + behavior.title
		}
		return actorTrack{tracer.Track(trace.Actors, name)}
	}
}

type actorTrack struct{ track *trace.Track }

func (a actorTrack) Handled(message any, began time.Time) {
	a.track.Handled(reflect.TypeOf(message).String(), began)
}

func (a actorTrack) Panicked(reason any) {
	a.track.Add(trace.Event{Name: "actor restart", Details: trace.Details{Cause: fmt.Sprint(reason)}})
}

func (u *unit) nameTrack() {
	if u.track != nil {
		u.track.Name(cmp.Or(u.work.Path(), "LTO partition"))
	}
}

// traceQueue traces the wait of a job's tasks for their worker.
func (u *unit) traceQueue(job *work.Job) {
	if u.track == nil {
		return
	}
	for _, task := range job.Tasks {
		u.traceWait("queue", task, job.Began)
		task.WaitsSince, task.HasRun = job.Began.Add(job.Took), true
	}
}

// traceReply traces a task's way from its worker, until the compiler is told or else the result is counted.
func (u *unit) traceReply(task *work.Task) {
	if task.HasRun {
		u.traceWait("reply", task, time.Now())
		task.HasRun = false
	}
}

func (u *unit) traceWait(name string, task *work.Task, until time.Time) {
	u.track.Add(trace.Event{
		Name: name, Began: task.WaitsSince, Ended: until, Overlaps: true,
		Request: trace.Request{Unit: u.track, Number: task.Snapshot.Seq}, Details: trace.Details{Function: task.Snapshot.Name},
	})
	task.WaitsSince = until
}

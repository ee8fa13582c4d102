package actors

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

const (
	logMegabytes = 10
	logBackups   = 2
	// A server that prints faster than the disk takes it loses lines, rather than
	// hold up the build or fill the memory.
	logBacklog = 4096
)

// A Log is the actor that owns the log file.
type Log struct {
	file    *lumberjack.Logger
	self    atomic.Pointer[supervisor.Child]
	backlog atomic.Int32
	dropped atomic.Int64
	err     atomic.Pointer[error]

	taken, written *messages.Record // the last record that got so far
}

// StartTree starts an actor tree with its first actor, which writes the log to
// path. The two come together, since the tree itself logs. The logger never waits for the disk.
func StartTree(path string, tracer *trace.Tracer) (*supervisor.Tree, *Log, *slog.Logger, error) {
	l := &Log{file: &lumberjack.Logger{Filename: path, MaxSize: logMegabytes, MaxBackups: logBackups}}
	format := slog.NewTextHandler(l.file, nil).WithAttrs([]slog.Attr{slog.Int("run", os.Getpid())})
	first := slog.NewRecord(time.Now(), slog.LevelInfo, "engine started", 0)
	first.Add("command", os.Args)
	l.note(format.Handle(context.Background(), first))

	logger := slog.New(logSender{l, format})
	tree := supervisor.New(logger)
	tree.Observe = observe(tracer)
	self, err := tree.Spawn(supervisor.Log, l)
	l.self.Store(self)
	return tree, l, logger, err
}

// Err returns the first error in writing the file.
func (l *Log) Err() error {
	if err := l.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Handle implements supervisor.Behavior.
func (l *Log) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *messages.Record:
		if l.taken != message {
			l.taken = message
			l.backlog.Add(-1)
			if lost := l.dropped.Swap(0); lost > 0 {
				message.Record.AddAttrs(slog.Int64("records_dropped", lost))
			}
		}
		self.FaultPoint()
		if l.written != message {
			l.note(message.Handler.Handle(context.Background(), message.Record))
			l.written = message
		}
	case *actor.Restarting, *actor.Stopped:
		l.note(l.file.Close()) // the next write opens it again
	}
}

func (l *Log) note(err error) {
	if err != nil {
		l.err.CompareAndSwap(nil, &err)
	}
}

// logSender is a slog.Handler that posts records to the log actor.
type logSender struct {
	log    *Log
	format slog.Handler
}

func (s logSender) Enabled(ctx context.Context, level slog.Level) bool {
	return s.format.Enabled(ctx, level)
}

func (s logSender) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logSender{s.log, s.format.WithAttrs(attrs)}
}

func (s logSender) WithGroup(name string) slog.Handler {
	return logSender{s.log, s.format.WithGroup(name)}
}

func (s logSender) Handle(_ context.Context, record slog.Record) error {
	self := s.log.self.Load()
	if self == nil || s.log.backlog.Load() >= logBacklog {
		s.log.dropped.Add(1)
		return nil
	}
	s.log.backlog.Add(1)
	self.Send(&messages.Record{Handler: s.format, Record: record.Clone()})
	return nil
}

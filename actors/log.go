package actors

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"gopkg.in/natefinch/lumberjack.v2"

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
	format  slog.Handler
	self    atomic.Pointer[supervisor.Child]
	backlog atomic.Int32
	dropped atomic.Int64
	err     atomic.Pointer[error]
}

// NewLog returns a log that writes to path once its crew has started.
func NewLog(path string) *Log {
	file := &lumberjack.Logger{Filename: path, MaxSize: logMegabytes, MaxBackups: logBackups}
	format := slog.NewTextHandler(file, nil).WithAttrs([]slog.Attr{slog.Int("run", os.Getpid())})
	return &Log{file: file, format: format}
}

// Logger returns a logger that never waits for the disk.
func (l *Log) Logger() *slog.Logger { return slog.New(mailer{l, l.format}) }

// Err returns the first error in writing the file.
func (l *Log) Err() error {
	if err := l.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *Log) start(tree *supervisor.Tree) *supervisor.Child {
	first := slog.NewRecord(time.Now(), slog.LevelInfo, "engine started", 0)
	first.Add("command", os.Args)
	l.note(l.format.Handle(context.Background(), first))
	self := tree.Spawn(supervisor.Log, l)
	l.self.Store(self)
	return self
}

// Handle implements supervisor.Behavior.
func (l *Log) Handle(_ *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Record:
		l.backlog.Add(-1)
		if lost := l.dropped.Swap(0); lost > 0 {
			message.Record.AddAttrs(slog.Int64("records_dropped", lost))
		}
		l.note(message.Handler.Handle(context.Background(), message.Record))
	case *actor.Restarting, *actor.Stopped:
		l.note(l.file.Close()) // the next write opens it again
	}
}

func (l *Log) note(err error) {
	if err != nil {
		l.err.CompareAndSwap(nil, &err)
	}
}

// mailer is a slog.Handler that posts records to the log actor.
type mailer struct {
	log    *Log
	format slog.Handler
}

func (m mailer) Enabled(ctx context.Context, level slog.Level) bool {
	return m.format.Enabled(ctx, level)
}

func (m mailer) WithAttrs(attrs []slog.Attr) slog.Handler {
	return mailer{m.log, m.format.WithAttrs(attrs)}
}

func (m mailer) WithGroup(name string) slog.Handler { return mailer{m.log, m.format.WithGroup(name)} }

func (m mailer) Handle(_ context.Context, record slog.Record) error {
	self := m.log.self.Load()
	if self == nil || m.log.backlog.Load() >= logBacklog {
		m.log.dropped.Add(1)
		return nil
	}
	m.log.backlog.Add(1)
	self.Send(messages.Record{Handler: m.format, Record: record.Clone()})
	return nil
}

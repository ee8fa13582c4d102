package bench

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A target is a process that answers round trips. With a capture, each has a feed of its own.
type target struct {
	name   string
	floors []string // the targets whose sum is the least it could take
	dial   func(payload) (client, error)
	stop   func() error
}

func (h *harness) startSocketFloor(ctx context.Context, file *captureFile) (target, error) {
	return h.startFrameFloor(ctx, socketFloor, file)
}

func (h *harness) startScanFloor(ctx context.Context, file *captureFile) (target, error) {
	t, err := h.startFrameFloor(ctx, scanFloor, file)
	t.floors = []string{socketFloor}
	return t, err
}

func (h *harness) startFrameFloor(ctx context.Context, name string, file *captureFile) (target, error) {
	floor, err := h.serve(ctx, "__floor", name, h.path(name))
	if err != nil {
		return target{}, err
	}
	units := &feed{file: file}
	return target{name: name, stop: floor.stop, dial: func(p payload) (client, error) {
		c, err := dialFakeCompiler(floor.socket, p)
		if file == nil {
			return c, err
		}
		return &floorClient{client: c, feed: units, load: func(s *link.Snapshot) { c.snapshot = s }}, err
	}}, nil
}

func (h *harness) startGRPCFloor(ctx context.Context, file *captureFile) (target, error) {
	floor, err := h.serve(ctx, "__floor", grpcFloor, h.path("grpc"))
	if err != nil {
		return target{}, err
	}
	conn, err := dialGRPC(floor.socket)
	if err != nil {
		return target{}, errors.Join(err, floor.stop())
	}
	units := &feed{file: file}
	dial := func(p payload) (client, error) {
		c, err := openStream(ctx, conn, p)
		if file == nil {
			return c, err
		}
		load := func(s *link.Snapshot) { c.(*streamClient).request = wrapperspb.Bytes(slices.Concat(s.Tables, s.Body)) }
		return &floorClient{client: c, feed: units, load: load}, err
	}
	return target{name: grpcFloor, dial: dial, stop: func() error { return errors.Join(conn.Close(), floor.stop()) }}, nil
}

// An engineTarget is an engine with its passes.
type engineTarget struct {
	name    string
	flags   []string
	isolate bool
}

// startEngine starts an engine that writes its reports under reportName.
func (h *harness) startEngine(ctx context.Context, e engineTarget, file *captureFile, reportName string, flags ...string) (target, error) {
	t := target{name: e.name, floors: []string{socketFloor}}
	if e.isolate {
		t.floors, flags = append(t.floors, grpcFloor), append(flags, "--isolate")
	}
	engine, err := h.serve(ctx, slices.Concat([]string{"__engine"}, e.flags, h.reportFlags(reportName), flags)...)
	if err != nil {
		return t, err
	}
	units := &feed{file: file}
	t.stop = engine.stop
	t.dial = func(p payload) (client, error) {
		if file != nil {
			return &engineClient{socket: engine.socket, feed: units}, nil
		}
		c, err := dialFakeCompiler(engine.socket, p)
		if err != nil {
			return nil, err
		}
		if err := c.sendHello(); err != nil {
			return nil, errors.Join(err, c.close())
		}
		return c, nil
	}
	return t, nil
}

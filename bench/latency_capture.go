package bench

// Round trips with the functions of a capture.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/bench/player"
	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A feed hands a capture's units to the clients of one target, in turn and without end.
type feed struct {
	file  *captureFile
	taken atomic.Int64
}

func (f *feed) next() (n int, unit *capture.Unit, err error) {
	n = int((f.taken.Add(1) - 1) % int64(len(f.file.Paths)))
	unit, err = f.file.Unit(n)
	return n, unit, err
}

// wanted lists the snapshots of a unit that reach a pass.
func wanted(unit *capture.Unit) (snapshots []*link.Snapshot) {
	for _, frame := range unit.Frames {
		if snapshot := frame.Message.GetSnapshot(); len(snapshot.GetBody()) > 0 {
			snapshots = append(snapshots, snapshot)
		}
	}
	return snapshots
}

func payloadSize(snapshot *link.Snapshot) int { return len(snapshot.Tables) + len(snapshot.Body) }

// capturedPayload stands for all of a capture's snapshots, and has their mean size.
func capturedPayload(file *captureFile) (payload, error) {
	snapshots, bytes := 0, 0
	for n := range file.Paths {
		unit, err := file.Unit(n)
		if err != nil {
			return payload{}, err
		}
		for _, snapshot := range wanted(unit) {
			snapshots, bytes = snapshots+1, bytes+payloadSize(snapshot)
		}
	}
	if snapshots == 0 {
		return payload{}, errors.New("the capture has no function that its passes want, so there is no round trip to time")
	}
	return payload{capture: file, bytes: bytes / snapshots}, nil
}

// capturedEngines returns the targets of a capture. All its passes run together, as they did.
func (b Latency) capturedEngines(file *captureFile) []engineTarget {
	flags, builtIn := slices.Clone(file.flags), true
	for _, text := range b.Passes {
		flags = append(flags, "--pass", text)
		source, _, _ := strings.Cut(text, ",")
		_, err := app.Builtin(strings.TrimSpace(source))
		builtIn = builtIn && err == nil
	}
	engines := []engineTarget{{"in the engine", flags, false}, {"over gRPC", flags, true}}
	if !builtIn {
		return engines[1:]
	}
	return engines
}

// A floorClient sends a capture's snapshots to a floor.
type floorClient struct {
	client
	load func(*link.Snapshot) // makes it the client's payload
	feed *feed
	left []*link.Snapshot
}

func (c *floorClient) prepare() (bytes int, _ error) {
	for len(c.left) == 0 {
		_, unit, err := c.feed.next()
		if err != nil {
			return 0, err
		}
		c.left = wanted(unit)
	}
	snapshot := c.left[0]
	c.left = c.left[1:]
	c.load(snapshot)
	return payloadSize(snapshot), nil
}

// An engineClient plays one unit after another, each on a connection of its own.
type engineClient struct {
	socket  string
	feed    *feed
	unit    int
	conn    *player.Conn // nil between units
	playing *player.Player
}

func (c *engineClient) prepare() (bytes int, _ error) {
	for {
		if c.conn == nil {
			if err := c.open(); err != nil {
				return 0, c.fail(err)
			}
		}
		if snapshot, err := c.playing.Next(); err != nil {
			return 0, c.fail(err)
		} else if snapshot != nil {
			return payloadSize(snapshot), nil
		}
		if err := c.close(); err != nil {
			return 0, err
		}
	}
}

func (c *engineClient) open() (err error) {
	var unit *capture.Unit
	if c.unit, unit, err = c.feed.next(); err != nil {
		return err
	}
	if c.conn, err = player.DialBlocking(c.socket); err == nil {
		c.playing, err = player.Start(c.conn, unit, 0)
	}
	return err
}

func (c *engineClient) roundTrip() error {
	if err := c.playing.Trip(); err != nil {
		return c.fail(err)
	}
	return nil
}

// close plays the unit to its end, so that every reply is compared.
func (c *engineClient) close() error {
	if c.conn == nil {
		return nil
	}
	if err := c.playing.Finish(); err != nil {
		return c.fail(err)
	}
	c.hangUp()
	return nil
}

func (c *engineClient) hangUp() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

func (c *engineClient) fail(err error) error {
	c.hangUp()
	if _, differs := errors.AsType[*player.Difference](err); differs {
		err = fmt.Errorf("%w\nA pass has changed since the capture was made, keeps state, or is not deterministic; 'gimbal bench chaos --capture' tells which", err)
	}
	return fmt.Errorf("%s: %w", c.feed.file.name(c.unit), err)
}

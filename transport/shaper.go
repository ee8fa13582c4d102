package transport

import (
	"net"
	"slices"
	"sync"
	"time"
)

// An Impairment is what an injected fault does to the bytes of a socket.
type Impairment struct {
	Bandwidth uint64 // in bytes a second, each way; 0 for a tear

	// A tear splits what is next read or written.
	Share float64       // the part that gets through at once
	Pause time.Duration // before the rest follows
	Cut   bool          // the socket is closed instead
}

// A Shaper impairs the connections that it wraps. It is safe for concurrent use.
type Shaper struct {
	mu     sync.Mutex
	limits []*Impairment
	tears  [directions][]*Impairment // still to come, in each direction
}

type direction int

const (
	inward direction = iota
	outward
	directions
)

// Wrap returns a connection whose bytes pass through the shaper.
func (s *Shaper) Wrap(conn net.Conn) net.Conn {
	return &shaped{Conn: conn, shaper: s, closed: make(chan struct{})}
}

// Impair slows the connections, or tears what next comes in on one, until end is called.
func (s *Shaper) Impair(how Impairment) (end func()) { return s.impair(&how, inward) }

func (s *Shaper) impair(how *Impairment, torn ...direction) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if how.Bandwidth > 0 {
		s.limits, torn = append(s.limits, how), nil
	}
	for _, d := range torn {
		place := len(s.tears[d])
		if how.Cut { // the frame might run out before its turn
			place = 0
		}
		s.tears[d] = slices.Insert(s.tears[d], place, how)
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		ended := func(each *Impairment) bool { return each == how }
		s.limits = slices.DeleteFunc(s.limits, ended)
		for _, d := range torn {
			s.tears[d] = slices.DeleteFunc(s.tears[d], ended)
		}
	}
}

// A slow link delivers its bytes in pieces that each take about this long.
const pieceTime = 10 * time.Millisecond

// next says how many of the waiting bytes pass now, how long they take, and what tear follows them.
func (s *Shaper) next(d direction, waiting int) (size int, takes time.Duration, tear *Impairment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size = waiting
	if len(s.tears[d]) > 0 && waiting > 1 { // a pause behind the last byte would tear nothing
		tear, s.tears[d] = s.tears[d][0], s.tears[d][1:]
		size = 1 + int(tear.Share*float64(waiting-1))
	}
	for _, limit := range s.limits {
		perByte := float64(time.Second) / float64(limit.Bandwidth)
		if tear == nil {
			size = int(min(float64(size), max(float64(pieceTime)/perByte, 1)))
		}
		takes = max(takes, time.Duration(perByte*float64(size)))
	}
	return size, takes, tear
}

type shaped struct {
	net.Conn
	shaper    *Shaper
	closed    chan struct{}
	closeOnce sync.Once

	held []byte      // read from the socket, and not yet delivered
	tear *Impairment // that comes before those
}

func (c *shaped) Read(into []byte) (int, error) {
	if err := c.suffer(c.tear); err != nil {
		return 0, err
	}
	waiting := len(c.held)
	if waiting == 0 {
		var err error
		if waiting, err = c.Conn.Read(into); waiting == 0 {
			return 0, err
		}
	} else {
		waiting = copy(into, c.held)
	}
	size, takes, tear := c.shaper.next(inward, waiting)
	if c.tear = tear; len(c.held) > 0 {
		c.held = c.held[size:]
	} else {
		c.held = slices.Clone(into[size:waiting])
	}
	return size, c.wait(takes)
}

func (c *shaped) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		size, takes, tear := c.shaper.next(outward, len(data)-written)
		if err = c.wait(takes); err == nil {
			size, err = c.Conn.Write(data[written : written+size])
			written += size
		}
		if err == nil {
			err = c.suffer(tear)
		}
	}
	return written, err
}

func (c *shaped) suffer(tear *Impairment) error {
	switch {
	case tear == nil:
		return nil
	case tear.Cut:
		_ = c.Close()
		return net.ErrClosed
	}
	return c.wait(tear.Pause)
}

func (c *shaped) wait(d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-c.closed:
		return net.ErrClosed
	}
}

func (c *shaped) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return c.Conn.Close()
}

// Package transport moves bytes: frames to and from compilers, and gRPC to and
// from the processes that serve passes.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package transport

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

const (
	headerSize = 4
	readBuffer = 64 << 10
)

// A Conn is the engine's end of a compiler's connection. One goroutine reads;
// another may write, and is never kept waiting.
type Conn struct {
	socket net.Conn
	shaper *Shaper // nil unless faults may hit this socket
	raw    syscall.RawConn
	reader *bufio.Reader

	mu       sync.Mutex
	out      []byte
	draining bool // a goroutine is writing what the socket would not take
	// An impairment lasts until the next write is done, and then one more read.
	untilWritten, untilRead []impaired
}

type impaired struct{ end, overcome func() }

// NewConn takes over the socket.
func NewConn(socket *net.UnixConn) (*Conn, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &Conn{socket: socket, raw: raw, reader: bufio.NewReaderSize(socket, readBuffer)}, nil
}

// AllowImpairments prepares for Impair. It must come before the first Read.
func (c *Conn) AllowImpairments() {
	c.shaper = &Shaper{}
	c.socket = c.shaper.Wrap(c.socket)
	c.reader.Reset(c.socket)
}

// Impair acts on the next frames in both directions, and calls overcome once the compiler has its frame.
func (c *Conn) Impair(how Impairment, overcome func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	torn := []direction{outward, inward}
	if how.Cut {
		torn = torn[:1]
	}
	c.untilWritten = append(c.untilWritten, impaired{c.shaper.impair(&how, torn...), overcome})
}

func (c *Conn) takeImpairments(from *[]impaired) (taken []impaired) {
	if c.shaper != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		taken, *from = *from, nil
	}
	return taken
}

// Read waits for a frame, and returns it with all that have arrived behind it.
// The error is io.EOF if the connection ended between frames.
func (c *Conn) Read() ([]*link.ToEngine, error) {
	defer func() {
		for _, over := range c.takeImpairments(&c.untilRead) {
			over.end()
		}
	}()
	var frames []*link.ToEngine
	for {
		frame, err := c.readFrame()
		if err != nil {
			return frames, err
		}
		frames = append(frames, frame)
		if !c.frameBuffered() {
			return frames, nil
		}
	}
}

func (c *Conn) frameBuffered() bool {
	body := c.reader.Buffered() - headerSize
	if body < 0 {
		return false
	}
	header, _ := c.reader.Peek(headerSize)
	return int64(binary.LittleEndian.Uint32(header)) <= int64(body)
}

func (c *Conn) readFrame() (*link.ToEngine, error) {
	header, err := c.reader.Peek(headerSize)
	if len(header) == 0 {
		return nil, io.EOF
	}
	if err != nil {
		return nil, errors.New("a frame is cut short in its header")
	}
	size := binary.LittleEndian.Uint32(header)
	if size > host.MaxMessage {
		return nil, fmt.Errorf("a frame of %d bytes is over the limit of %d MiB", size, host.MaxMessage>>20)
	}
	data, err := c.take(headerSize + int(size))
	if err != nil {
		return nil, fmt.Errorf("a frame of %d bytes is cut short", size)
	}
	frame := &link.ToEngine{}
	if err := frame.UnmarshalVT(data[headerSize:]); err != nil {
		return nil, fmt.Errorf("a frame cannot be decoded: %w", err)
	}
	return frame, nil
}

// take returns the next n bytes, which are good until the next read.
func (c *Conn) take(n int) ([]byte, error) {
	if n > readBuffer {
		data := make([]byte, n)
		_, err := io.ReadFull(c.reader, data)
		return data, err
	}
	data, err := c.reader.Peek(n)
	_, _ = c.reader.Discard(len(data))
	return data, err
}

// Discard reads and drops all until the connection ends.
func (c *Conn) Discard() { _, _ = io.Copy(io.Discard, c.reader) }

// Queue adds a frame to what the next Flush sends.
func (c *Conn) Queue(message *link.ToShim) error {
	size := message.SizeVT()
	if size > host.MaxMessage {
		return fmt.Errorf("a frame of %d bytes for the compiler is over the limit of %d MiB", size, host.MaxMessage>>20)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	out := binary.LittleEndian.AppendUint32(slices.Grow(c.out, headerSize+size), uint32(size))
	if _, err := message.MarshalToSizedBufferVT(out[len(out) : len(out)+size]); err != nil {
		return err
	}
	c.out = out[:len(out)+size]
	return nil
}

// Flush sends the queued frames in one write, and leaves what the socket does not
// take to a goroutine. It has no error to return: the reader is the one to learn
// that a connection is broken.
func (c *Conn) Flush(start Go) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.draining || len(c.out) == 0 {
		return
	}
	written := 0
	if len(c.untilWritten)+len(c.untilRead) == 0 {
		_ = c.raw.Write(func(fd uintptr) bool {
			written, _ = syscall.Write(int(fd), c.out)
			return true
		})
	}
	if written == len(c.out) {
		c.out = c.out[:0]
		return
	}
	c.out, c.draining = c.out[max(written, 0):], true
	start(c.drain)
}

// FlushAndWait is Flush for a caller that may wait for the socket.
func (c *Conn) FlushAndWait() {
	var writer sync.WaitGroup
	c.Flush(writer.Go)
	writer.Wait()
}

func (c *Conn) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.out) > 0 {
		out, hit := c.out, c.untilWritten
		c.out, c.untilWritten = nil, nil
		c.mu.Unlock()
		if _, err := c.socket.Write(out); err == nil {
			for _, each := range hit {
				each.overcome()
			}
		}
		c.mu.Lock()
		c.untilRead = append(c.untilRead, hit...)
	}
	c.draining = false
}

// HungUp reports whether the compiler has closed its end, whatever is still unread.
func (c *Conn) HungUp() (gone bool) {
	_ = c.raw.Control(func(fd uintptr) {
		socket := []unix.PollFd{{Fd: int32(fd)}}
		_, _ = unix.Poll(socket, 0)
		gone = socket[0].Revents&unix.POLLHUP != 0
	})
	return gone
}

// Close ends the connection, and with it any Read.
func (c *Conn) Close() { _ = c.socket.Close() }

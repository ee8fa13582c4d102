// Package player stands in for a compiler. It plays a unit of a capture to an
// engine, and compares the replies with those that were captured.
package player

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A Conn is a compiler's end of its connection.
type Conn struct {
	socket  io.ReadWriteCloser
	reader  *bufio.Reader
	in, out []byte
}

// NewConn takes over a socket.
func NewConn(socket io.ReadWriteCloser) *Conn {
	return &Conn{socket: socket, reader: bufio.NewReader(socket)}
}

// DialBlocking connects as the shim does, so that a round trip includes none of Go's poller.
func DialBlocking(path string) (*Conn, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), path)
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: path}); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to %s: %w", path, err), socket.Close())
	}
	return NewConn(socket), nil
}

// Close hangs up.
func (c *Conn) Close() { _ = c.socket.Close() }

// Send writes a frame.
func (c *Conn) Send(message *link.ToEngine) error {
	size := message.SizeVT()
	c.out = binary.LittleEndian.AppendUint32(slices.Grow(c.out[:0], 4+size), uint32(size))[:4+size]
	if _, err := message.MarshalToSizedBufferVT(c.out[4:]); err != nil {
		return err
	}
	_, err := c.socket.Write(c.out)
	return err
}

// Receive waits for a frame. An Abort is an error.
func (c *Conn) Receive() (_ *link.ToShim, err error) {
	if c.in, err = ReadFrame(c.reader, c.in); err != nil {
		return nil, fmt.Errorf("the engine has hung up: %w", err)
	}
	reply := &link.ToShim{}
	if err := reply.UnmarshalVT(c.in); err != nil {
		return nil, err
	}
	if text := reply.GetAbort(); text != "" {
		return nil, errors.New(text)
	}
	return reply, nil
}

// Exchange is Send, and then Receive.
func (c *Conn) Exchange(message *link.ToEngine) (*link.ToShim, error) {
	if err := c.Send(message); err != nil {
		return nil, err
	}
	return c.Receive()
}

// ReadFrame reads into buffer, if that is large enough.
func ReadFrame(r *bufio.Reader, buffer []byte) ([]byte, error) {
	header, err := r.Peek(4)
	if err != nil {
		return nil, err
	}
	size := int(binary.LittleEndian.Uint32(header))
	_, _ = r.Discard(4)
	buffer = slices.Grow(buffer[:0], size)[:size]
	_, err = io.ReadFull(r, buffer)
	return buffer, err
}

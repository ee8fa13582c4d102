package strict

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"golang.org/x/sys/unix"
)

const (
	// No page is smaller, so a block is readable as a whole or not at all.
	blockSize = 4096
	// The kernel refuses an exec with more than 6 MB of arguments and environment.
	maxCallSize = 8 << 20
)

// A call is an execve or execveat that waits. It reads the arguments from the caller's memory.
type call struct {
	caller           process
	dir              int // what a relative path starts from
	path, argv, envp uint64
	pointerSize      int

	budget int       // bytes that may still be read
	recent [2]*block // pointers and their strings lie apart
}

type block struct {
	filled  bool
	address uint64
	data    [blockSize]byte
}

func (b *block) holds(address uint64) bool { return b.filled && b.address == address }

// newCall overwrites buffers, and so ends the call that had them before.
func newCall(n *notification, buffers *[2]block) (*call, error) {
	abis, _ := hostABIs()
	for _, a := range abis {
		if n.arch != a.arch || n.number != a.execve && n.number != a.execveat {
			continue
		}
		args := n.args[:]
		if n.arch == unix.AUDIT_ARCH_I386 || n.arch == unix.AUDIT_ARCH_ARM {
			for i := range args { // the kernel ignores the registers' upper halves
				args[i] = uint64(uint32(args[i]))
			}
		}
		c := &call{caller: process(n.pid), dir: workingDir, pointerSize: a.pointerSize, budget: maxCallSize}
		for i := range buffers {
			buffers[i].filled, c.recent[i] = false, &buffers[i]
		}
		if n.number == a.execveat {
			c.dir, args = int(int32(args[0])), args[1:]
		}
		c.path, c.argv, c.envp = args[0], args[1], args[2]
		return c, nil
	}
	return nil, fmt.Errorf("unexpected system call %d of architecture %#x", n.number, n.arch)
}

// from returns the memory from an address to the end of its block.
func (c *call) from(address uint64) ([]byte, error) {
	start := address &^ (blockSize - 1)
	if !c.recent[0].holds(start) {
		c.recent[0], c.recent[1] = c.recent[1], c.recent[0]
	}
	if b := c.recent[0]; !b.holds(start) {
		local := []unix.Iovec{{Base: &b.data[0], Len: blockSize}}
		_, err := unix.ProcessVMReadv(int(c.caller), local, []unix.RemoteIovec{{Base: uintptr(start), Len: blockSize}}, 0)
		if b.address, b.filled = start, err == nil; err != nil {
			return nil, err
		}
	}
	return c.recent[0].data[address-start:], nil
}

// text reads a C string.
func (c *call) text(address uint64) (string, error) {
	var text []byte
	for {
		data, err := c.from(address + uint64(len(text)))
		if err != nil {
			return "", err
		}
		data, _, ended := bytes.Cut(data, []byte{0})
		if c.budget -= len(data) + 1; c.budget < 0 {
			return "", unix.E2BIG
		}
		if text = append(text, data...); ended {
			return string(text), nil
		}
	}
}

// list reads an array of C strings that a null pointer ends. A null array is empty.
func (c *call) list(address uint64) (list []string, err error) {
	for ; address != 0; address += uint64(c.pointerSize) {
		pointer, err := c.pointer(address)
		if err != nil || pointer == 0 {
			return list, err
		}
		text, err := c.text(pointer)
		if err != nil {
			return nil, err
		}
		list = append(list, text)
	}
	return nil, nil
}

func (c *call) pointer(address uint64) (uint64, error) {
	var word [8]byte
	for n := 0; n < c.pointerSize; { // an unaligned one may span blocks
		data, err := c.from(address + uint64(n))
		if err != nil {
			return 0, err
		}
		n += copy(word[n:c.pointerSize], data)
	}
	return binary.LittleEndian.Uint64(word[:]), nil
}

// Package socket reads and writes a TCP connection with less work than package net, and can do either without waiting.
package socket

import (
	"io"
	"net"
	"os"
	"syscall"
)

// Conn takes one Read or ReadNow at a time, and beside it one Write or WriteNow.
type Conn struct {
	net.Conn
	raw syscall.RawConn

	// The calls under way, and the methods that raw makes them through, which are bound once to spare allocations.
	in, out             transfer
	tryRead, tryWrite   func(fd uintptr) (done bool)
	readOnce, writeOnce func(fd uintptr)
}

type transfer struct {
	bytes []byte
	moved int
	errno syscall.Errno
}

// New takes over a connection.
func New(tcp *net.TCPConn) (*Conn, error) {
	raw, err := tcp.SyscallConn()
	c := &Conn{Conn: tcp, raw: raw}
	c.tryRead, c.readOnce = c.in.receive, func(fd uintptr) { c.in.receive(fd) }
	c.tryWrite, c.writeOnce = c.out.send, func(fd uintptr) { c.out.send(fd) }
	return c, err
}

func (c *Conn) Read(p []byte) (int, error) {
	c.in = transfer{bytes: p}
	n, err := c.in.end("read", c.raw.Read(c.tryRead))
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

// ReadNow reads what has arrived, which may be nothing. It ignores the deadline, and leaves it to Read to report the end.
func (c *Conn) ReadNow(p []byte) (int, error) {
	c.in = transfer{bytes: p}
	return c.in.end("read", c.raw.Control(c.readOnce))
}

func (c *Conn) Write(p []byte) (int, error) {
	c.out = transfer{bytes: p}
	return c.out.end("write", c.raw.Write(c.tryWrite))
}

// WriteNow writes as much as the kernel has room for, which may be nothing. It ignores the deadline.
func (c *Conn) WriteNow(p []byte) (int, error) {
	c.out = transfer{bytes: p}
	return c.out.end("write", c.raw.Control(c.writeOnce))
}

// CloseWrite tells the peer that nothing more will be sent.
func (c *Conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (t *transfer) receive(fd uintptr) (done bool) {
	n, errno := receive(fd, t.bytes)
	if errno == 0 {
		t.moved = n
	}
	return t.note(errno)
}

func (t *transfer) send(fd uintptr) (done bool) {
	for t.moved < len(t.bytes) {
		n, errno := send(fd, t.bytes[t.moved:])
		if errno != 0 {
			return t.note(errno)
		}
		t.moved += n
	}
	return true
}

// note takes the result of a call that cannot sleep, and so cannot be interrupted.
func (t *transfer) note(errno syscall.Errno) (done bool) {
	if errno == syscall.EAGAIN {
		return false
	}
	t.errno = errno
	return true
}

func (t *transfer) end(call string, err error) (int, error) {
	if t.bytes = nil; t.errno != 0 {
		err = os.NewSyscallError(call, t.errno)
	}
	return t.moved, err
}

package api

import (
	"errors"
	"log/slog"
	"net"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 16384
	// reservedFiles is what the queue, the state table and the cold reads may have open.
	reservedFiles = 256
)

// guard keeps a crowd from using up the descriptors that the store needs. Those over the limit
// wait in the kernel's backlog.
func guard(listener net.Listener, timeout time.Duration) (net.Listener, error) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return nil, err
	}
	available := int(min(files.Cur, maxConnections+reservedFiles))
	return netutil.LimitListener(patientListener{listener, timeout}, max(available-reservedFiles, available/2)), nil
}

// patientListener waits out a shortage, on which fasthttp would stop serving.
type patientListener struct {
	net.Listener
	timeout time.Duration
}

func (l patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err == nil {
			timed := &timedConn{Conn: conn, timeout: l.timeout}
			timed.extend()
			return timed, nil
		}
		if errno, _ := errors.AsType[syscall.Errno](err); !errno.Temporary() && errno != syscall.ENOBUFS && errno != syscall.ENOMEM {
			return nil, err
		}
		slog.Warn("cannot accept connections for now", "error", err)
		time.Sleep(250 * time.Millisecond)
	}
}

// timedConn gives a client a time-out, counted from its last reply, to send the next request. fasthttp's
// own time-outs move three deadlines for each request, which costs a tenth of a cached page.
type timedConn struct {
	net.Conn
	timeout  time.Duration
	extended time.Time
}

func (c *timedConn) Write(reply []byte) (int, error) {
	if time.Since(c.extended) > c.timeout/20 {
		c.extend()
	}
	return c.Conn.Write(reply)
}

func (c *timedConn) extend() {
	c.extended = time.Now()
	_ = c.SetDeadline(c.extended.Add(c.timeout)) // fails only if closed, which the next read or write reports
}

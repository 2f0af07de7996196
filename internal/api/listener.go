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
	return netutil.LimitListener(patientListener{listener, timeout / 20}, max(available-reservedFiles, available/2)), nil
}

// patientListener waits out a shortage, on which fasthttp would stop serving.
type patientListener struct {
	net.Listener
	slack time.Duration
}

func (l patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err == nil {
			return &lazyConn{Conn: conn, slack: l.slack}, nil
		}
		if errno, _ := errors.AsType[syscall.Errno](err); !errno.Temporary() && errno != syscall.ENOBUFS && errno != syscall.ENOMEM {
			return nil, err
		}
		slog.Warn("cannot accept connections for now", "error", err)
		time.Sleep(250 * time.Millisecond)
	}
}

// lazyConn lets a deadline come early by up to slack. fasthttp moves deadlines three times for each
// request, and really moving them costs a twentieth of a cached page. Only the connection's own
// goroutine may set them.
type lazyConn struct {
	net.Conn
	slack       time.Duration
	read, write time.Time
}

func (c *lazyConn) SetReadDeadline(t time.Time) error {
	if !c.move(&c.read, t) {
		return nil
	}
	return c.Conn.SetReadDeadline(t)
}

func (c *lazyConn) SetWriteDeadline(t time.Time) error {
	if !c.move(&c.write, t) {
		return nil
	}
	return c.Conn.SetWriteDeadline(t)
}

func (c *lazyConn) move(deadline *time.Time, to time.Time) bool {
	if later := to.Sub(*deadline); later >= 0 && later < c.slack {
		return false
	}
	*deadline = to
	return true
}

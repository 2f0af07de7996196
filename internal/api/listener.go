package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"commentd/internal/process/socket"
)

const (
	maxConnections = 16384
	// reservedFiles is what the queue, the state table and the cold reads may have open.
	reservedFiles = 256
	// minIdle is how long a connection must have been idle to be closed for a newcomer.
	minIdle = time.Second
)

// listener keeps a crowd from using up the descriptors that the store needs. At its limit it closes
// idle connections; if there are none, newcomers wait in the kernel's backlog.
type listener struct {
	net.Listener
	timeout  time.Duration
	maxSlow  int32
	places   chan struct{}   // one for each connection
	slow     atomic.Int32    // connections that are waiting in the middle of a request or a reply
	serving  context.Context // ends at Close
	cancel   context.CancelFunc
	stopping atomic.Bool // it is closed, and each connection's next reply is its last

	mu   sync.Mutex
	open map[*conn]struct{}
}

func guard(inner net.Listener, opts Options) (*listener, error) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return nil, err
	}
	available := int(min(files.Cur, maxConnections+reservedFiles))
	limit := min(opts.MaxConnections, max(available-reservedFiles, available/2))
	serving, cancel := context.WithCancel(context.Background())
	return &listener{
		Listener: inner, timeout: opts.Timeout, maxSlow: int32(max(2, opts.MaxConnections/slowOneIn)),
		places: make(chan struct{}, limit), serving: serving, cancel: cancel, open: map[*conn]struct{}{},
	}, nil
}

func (l *listener) accept() (*conn, error) {
	inner, err := l.acceptPatiently()
	if err != nil {
		return nil, err
	}
	sock, err := socket.New(inner.(*net.TCPConn))
	if err != nil || !l.takePlace() {
		return nil, errors.Join(cmp.Or(err, net.ErrClosed), inner.Close())
	}
	c := newConn(sock, l)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[c] = struct{}{}
	return c, nil
}

// acceptPatiently waits out a shortage.
func (l *listener) acceptPatiently() (net.Conn, error) {
	for {
		inner, err := l.Accept()
		if errno, _ := errors.AsType[syscall.Errno](err); !errno.Temporary() && errno != syscall.ENOBUFS && errno != syscall.ENOMEM {
			return inner, err
		}
		slog.Warn("cannot accept connections for now", "error", err)
		time.Sleep(250 * time.Millisecond)
	}
}

func (l *listener) takePlace() bool {
	for wait := time.Millisecond; ; wait = minIdle / 10 {
		select {
		case l.places <- struct{}{}:
			return true
		case <-l.serving.Done():
			return false
		case <-time.After(wait):
			l.each(func(c *conn) { c.dismissIfIdle(minIdle) })
		}
	}
}

// each visits the open connections under the lock, and returns how many there were.
func (l *listener) each(visit func(*conn)) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		visit(c)
	}
	return len(l.open)
}

// release closes a connection.
func (l *listener) release(c *conn) {
	_ = c.Close() // there is nobody to tell
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
	<-l.places
}

func (l *listener) Close() error {
	l.stopping.Store(true)
	l.cancel()
	return l.Listener.Close()
}

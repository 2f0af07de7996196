package api

import (
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"commentd/internal/socket"
)

// A connection that waits in the middle of a request or a reply holds up to 100 KiB of buffers.
// While one in slowOneIn of those allowed does, each further one has only hurriedFor to finish.
const (
	slowOneIn  = 16
	hurriedFor = 250 * time.Millisecond
)

// dismissed is the idle time of a connection that has been told to stop waiting.
const dismissed = -1

// conn is a client's connection. Between requests it holds no buffer but its own small one.
//
// It has one time-out, counted from its last reply. fasthttp's own move three deadlines for each
// request, which costs a tenth of a cached page. A deadline cannot be set on a closed connection,
// which the next read or write reports.
type conn struct {
	*socket.Conn
	listener *listener
	peer     netip.Addr

	born     time.Time
	active   time.Duration // after born: its last reply
	extended time.Duration // likewise: when its deadline was last moved
	hurried  bool
	idle     atomic.Int64 // active+1 or dismissed while it waits for a request, and otherwise 0

	debt     debt
	promised bool // fasthttp's own reply to the handler that left the debt is yet to be dropped
	leaving  bool // fasthttp has been told that it has ended, so as to free its worker
	ended    bool // no more may be read or written, but for the debt
	fed      int  // bytes that fasthttp has taken since it last asked for just one

	ahead []byte // the unread part of room
	room  [1024]byte
}

func newConn(inner *socket.Conn, l *listener) *conn {
	tcp, _ := inner.RemoteAddr().(*net.TCPAddr)
	c := &conn{Conn: inner, listener: l, peer: tcp.AddrPort().Addr().Unmap().WithZone(""), born: time.Now()}
	c.extend()
	return c
}

// Read reports an end where the next request would begin, if a reply is owed. That gets the connection
// back from fasthttp.
func (c *conn) Read(p []byte) (n int, err error) {
	// fasthttp asks for one byte between requests, and otherwise only to fill the last of its buffer.
	between := len(p) == 1 && c.fed < maxHeaderBytes-1
	if c.leaving = between && c.debt.promise != nil; c.leaving || !c.settle() {
		return 0, io.EOF
	}
	if len(p) == 1 {
		c.fed = 0
	}
	n, err = c.read(p)
	c.fed += n
	return n, err
}

// read takes more than that one byte, so that a request costs one system call.
func (c *conn) read(p []byte) (n int, err error) {
	if len(c.ahead) == 0 && len(p) > 1 {
		defer c.listener.slow.Add(-1)
		c.mayWait()
		return c.Conn.Read(p)
	} else if len(c.ahead) == 0 {
		c.ahead, err = c.awaitRequest()
	}
	n = copy(p, c.ahead)
	c.ahead = c.ahead[n:]
	return n, err
}

// awaitRequest returns a request's first bytes. If they came together with a dismissal, the rest still has its time.
func (c *conn) awaitRequest() ([]byte, error) {
	c.idle.Store(int64(c.active) + 1)
	n, err := c.Conn.Read(c.room[:])
	if c.idle.Swap(0) == dismissed && n > 0 {
		c.listener.mu.Lock() // for the dismissal to be complete
		defer c.listener.mu.Unlock()
		c.extend()
	}
	return c.room[:n], err
}

func (c *conn) Write(reply []byte) (int, error) {
	if c.promised {
		c.promised = false
		return len(reply), nil
	} else if !c.settle() {
		return 0, net.ErrClosed
	}
	c.noteReply()
	return c.writePatiently(reply)
}

func (c *conn) writePatiently(reply []byte) (int, error) {
	defer c.listener.slow.Add(-1)
	c.mayWait()
	return c.Conn.Write(reply)
}

func (c *conn) noteReply() {
	if c.active = time.Since(c.born); c.hurried || c.active-c.extended > c.listener.timeout/20 {
		c.extend()
	}
}

func (c *conn) mayWait() {
	if c.listener.slow.Add(1) > c.listener.maxSlow && !c.hurried {
		c.hurried = true
		_ = c.SetDeadline(time.Now().Add(hurriedFor))
	}
}

func (c *conn) extend() {
	c.extended, c.hurried = c.active, false
	_ = c.SetDeadline(c.born.Add(c.active + c.listener.timeout))
}

// dismissIfIdle may be called from any goroutine that holds the listener's lock.
func (c *conn) dismissIfIdle(idleFor time.Duration) {
	since := c.idle.Load()
	if since == 1 { // its first request is on the way, and few clients would send that again
		idleFor = minIdle
	}
	if since > 0 && time.Since(c.born)-time.Duration(since) >= idleFor && c.idle.CompareAndSwap(since, dismissed) {
		c.stopReading()
	}
}

// stopReading may be called from any goroutine.
func (c *conn) stopReading() { _ = c.SetReadDeadline(c.born) }

// Close is what fasthttp calls when it lets go. The crew knows whether that is the end.
func (c *conn) Close() error { return nil }

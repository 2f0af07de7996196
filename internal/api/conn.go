package api

import (
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// A connection that waits in the middle of a request or a reply holds up to 100 KiB of buffers.
// While one in slowOneIn of those allowed does, each further one has only hurriedFor to finish.
const (
	slowOneIn  = 16
	hurriedFor = 250 * time.Millisecond
)

// conn is a client's connection. Between requests it holds no buffer but its own small one.
//
// It has one time-out, counted from its last reply. fasthttp's own move three deadlines for each
// request, which costs a tenth of a cached page. A deadline cannot be set on a closed connection,
// which the next read or write reports.
type conn struct {
	net.Conn
	listener *listener
	peer     netip.Addr

	born     time.Time
	active   time.Duration // after born: its last reply
	extended time.Duration // likewise: when its deadline was last moved
	hurried  bool
	idle     atomic.Int64 // active+1 while it waits for a request, and otherwise 0

	ahead []byte // the unread part of room
	room  [1024]byte
}

func newConn(inner net.Conn, l *listener) *conn {
	tcp, _ := inner.RemoteAddr().(*net.TCPAddr)
	c := &conn{Conn: inner, listener: l, peer: tcp.AddrPort().Addr().Unmap().WithZone(""), born: time.Now()}
	c.extend()
	return c
}

// Read takes more than the one byte that fasthttp waits for between requests, so that a request costs one system call.
func (c *conn) Read(p []byte) (n int, err error) {
	if len(c.ahead) == 0 && len(p) > 1 {
		defer c.listener.slow.Add(-1)
		c.mayWait()
		return c.Conn.Read(p)
	} else if len(c.ahead) == 0 {
		c.idle.Store(int64(c.active) + 1)
		n, err = c.Conn.Read(c.room[:])
		c.idle.Store(0)
		c.ahead = c.room[:n]
	}
	n = copy(p, c.ahead)
	c.ahead = c.ahead[n:]
	return n, err
}

func (c *conn) Write(reply []byte) (int, error) {
	if c.active = time.Since(c.born); c.hurried || c.active-c.extended > c.listener.timeout/20 {
		c.extend()
	}
	defer c.listener.slow.Add(-1)
	c.mayWait()
	return c.Conn.Write(reply)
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

// dismissIfIdle may be called from any goroutine. A request that has just arrived is still answered.
func (c *conn) dismissIfIdle() {
	if since := c.idle.Load(); since != 0 && time.Since(c.born)-time.Duration(since) >= minIdle {
		_ = c.SetReadDeadline(c.born)
	}
}

func (c *conn) Close() error {
	defer c.listener.release(c)
	return c.Conn.Close()
}

package api

import (
	"net"
	"net/netip"
	"slices"
	"sync"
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
	idle     atomic.Int64 // active+1 while it waits for a request, and otherwise 0

	// From a handler's promise until owed is done, the connection belongs to a courier.
	debt     debt
	owed     sync.WaitGroup
	promised bool // fasthttp's own reply to that handler is yet to be dropped

	ahead []byte // the unread part of room
	room  [1024]byte
}

func newConn(inner *socket.Conn, l *listener) *conn {
	tcp, _ := inner.RemoteAddr().(*net.TCPAddr)
	c := &conn{Conn: inner, listener: l, peer: tcp.AddrPort().Addr().Unmap().WithZone(""), born: time.Now()}
	c.extend()
	return c
}

// Read takes more than the one byte that fasthttp waits for between requests, so that a request costs one system call.
func (c *conn) Read(p []byte) (n int, err error) {
	c.owed.Wait()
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
	if c.promised {
		c.promised = false
		return len(reply), nil
	}
	c.owed.Wait()
	c.noteReply()
	return c.writePatiently(reply)
}

func (c *conn) writePatiently(reply []byte) (int, error) {
	defer c.listener.slow.Add(-1)
	c.mayWait()
	return c.Conn.Write(reply)
}

// pay sends the reply that is owed. What the client is not ready for is left to another of the workers.
func (c *conn) pay(reply []byte, workers *sync.WaitGroup) {
	c.debt = debt{}
	c.noteReply()
	sent, err := c.WriteNow(reply)
	if err != nil || sent == len(reply) { // the next read meets the error too
		c.owed.Done()
		return
	}
	rest := slices.Clone(reply[sent:])
	workers.Go(func() {
		defer c.owed.Done()
		if _, err := c.writePatiently(rest); err != nil {
			_ = c.Conn.Close() // nothing may follow half a reply
		}
	})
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

// dismissIfIdle may be called from any goroutine. A request that has just arrived is still answered.
func (c *conn) dismissIfIdle() {
	if since := c.idle.Load(); since != 0 && time.Since(c.born)-time.Duration(since) >= minIdle {
		_ = c.SetReadDeadline(c.born)
	}
}

// Close is also called by fasthttp's Shutdown, which takes a connection that owes a reply for an idle one.
func (c *conn) Close() error {
	c.owed.Wait()
	defer c.listener.release(c)
	return c.Conn.Close()
}

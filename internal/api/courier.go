package api

import (
	"bufio"
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// A handler that waits for the writer keeps its stack and fasthttp's buffers, and a few hundred of those outgrow
// the processor's cache. So a post's handler returns with a promise, its connection leaves its worker,
// and couriers send a batch's replies in a row.

// promise is the rest of a handler, which may wait. Its call has the route's method and pattern, and nothing else of the request.
type promise interface {
	keep(call) error
}

// debt is a reply that a connection owes.
type debt struct {
	promise // nil if there is none
	route   *endpoint
	begun   time.Time
	http10  bool // it must say so if the connection goes on
}

// replyLater ends a handler, which must then return nil.
func (c call) replyLater(p promise) {
	conn := c.conn()
	conn.debt, conn.promised = debt{promise: p, http10: !c.Request.Header.IsHTTP11()}, true
}

// letter is where a promised reply is written.
type letter struct {
	ctx      fasthttp.RequestCtx
	reply    bytes.Buffer
	buffered bufio.Writer
}

var letters = sync.Pool{New: func() any { return new(letter) }}

// write waits until the debt is due, and clears it. The reply is valid until the next call.
func (l *letter) write(debtor *conn) []byte {
	d, c := debtor.debt, call{RequestCtx: &l.ctx}
	c.Response.Reset()
	c.Request.Header.SetMethod(d.route.method)
	c.Request.SetRequestURI(d.route.pattern)
	c.attempt(d.keep)
	if debtor.ended = debtor.ended || debtor.listener.stopping.Load(); debtor.ended {
		c.SetConnectionClose()
	} else if d.http10 {
		c.Response.Header.Set(fasthttp.HeaderConnection, "keep-alive")
	}
	d.route.meter.record(c.Response.StatusCode(), d.begun)
	debtor.debt = debt{}
	debtor.noteReply()

	l.reply.Reset()
	l.buffered.Reset(&l.reply)
	_, _ = c.Response.Write(&l.buffered), l.buffered.Flush() // to memory
	return l.reply.Bytes()
}

// settle pays a debt on the spot, for a connection that cannot leave its worker because fasthttp holds
// some of its next request. It reports whether the connection goes on.
func (c *conn) settle() bool {
	if c.debt.promise != nil {
		l := letters.Get().(*letter)
		defer letters.Put(l)
		c.finishReply(l.write(c))
	}
	return !c.ended
}

func (c *conn) finishReply(rest []byte) {
	if _, err := c.writePatiently(rest); err != nil {
		c.ended = true // nothing may follow half a reply
	}
}

// deliver is a courier. It takes promises in the order of their making, so one that is due early, as a
// proposal that a cluster has refused may be, waits for those before it. It does not wait for a slow client.
func (cr *crew) deliver() {
	l := new(letter)
	for debtor := range cr.debtors {
		reply := l.write(debtor)
		sent, err := debtor.WriteNow(reply)
		if err != nil {
			debtor.ended = true
		} else if sent < len(reply) {
			rest := slices.Clone(reply[sent:])
			cr.running.Go(func() { debtor.finishReply(rest); cr.resume(debtor) })
			continue
		}
		cr.resume(debtor)
	}
}

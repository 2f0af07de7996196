package api

import (
	"io"
	"time"
)

// A handler that waits for the writer keeps its stack and its exchange, and a few hundred of those outgrow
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
}

// replyLater ends a handler, which must then return nil.
func (c call) replyLater(p promise) { c.conn.debt.promise = p }

func (c *conn) owes() bool { return c.debt.promise != nil }

// pay waits until a connection's debt is due, and sends it.
func (x *exchange) pay(debtor *conn, to io.Writer) {
	d := debtor.debt
	debtor.debt = debt{}
	x.Request.Header.SetMethod(d.route.method)
	x.Request.SetRequestURI(d.route.pattern)
	call{RequestCtx: &x.RequestCtx}.attempt(d.keep)
	d.route.meter.record(x.Response.StatusCode(), d.begun)
	x.send(debtor, to)
	x.reset()
}

// parcel writes to a connection without waiting, and keeps what the kernel has no room for.
type parcel struct {
	to   *conn
	rest []byte
}

func (p *parcel) Write(reply []byte) (_ int, err error) {
	sent := 0
	if len(p.rest) == 0 {
		p.to.noteReply()
		sent, err = p.to.WriteNow(reply)
	}
	if err != nil {
		return sent, err
	}
	p.rest = append(p.rest, reply[sent:]...)
	return len(reply), nil
}

// deliver is a courier. It takes promises in the order of their making, so one that is due early, as a
// proposal that a cluster has refused may be, waits for those before it. It does not wait for a slow client.
func (cr *crew) deliver() {
	x, p := exchanges.Get().(*exchange), new(parcel)
	for debtor := range cr.debtors {
		*p = parcel{to: debtor}
		x.pay(debtor, p)
		if rest := p.rest; len(rest) > 0 {
			cr.running.Go(func() { cr.finish(debtor, rest) })
		} else {
			cr.ready <- debtor
		}
	}
}

func (cr *crew) finish(debtor *conn, rest []byte) {
	if _, err := debtor.Write(rest); err != nil {
		debtor.ended = true
	}
	cr.ready <- debtor
}

package api

import (
	"io"
	"time"

	"github.com/valyala/fasthttp"
)

// A handler that waits for the writer keeps its stack and its exchange, and a few hundred of those outgrow
// the processor's cache. So a post's handler returns with a promise, its connection leaves its worker,
// and couriers send a batch's replies in a row.

// promise is the rest of a handler that creates something.
type promise interface {
	// keep waits, and appends the JSON of a 201.
	keep(dst []byte) ([]byte, error)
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
	err := attempt(func() (err error) {
		x.created.body, err = d.keep(x.created.body[:0])
		return err
	})
	if err == nil && !debtor.needsConnectionHeader() {
		d.route.meter.record(fasthttp.StatusCreated, d.begun)
		debtor.ended = x.created.writeTo(to) != nil
		return
	}
	x.Request.Header.SetMethod(d.route.method) // for the log
	x.Request.SetRequestURI(d.route.pattern)
	if c := (call{RequestCtx: &x.RequestCtx}); err != nil {
		c.refuse(err)
	} else {
		_ = c.sendPrivate(fasthttp.StatusCreated, append(c.buffer(), x.created.body...))
	}
	d.route.meter.record(x.Response.StatusCode(), d.begun)
	x.send(debtor, to)
	x.reset()
}

// created is the usual 201. Its headers are set once, which saves a twentieth of a post.
type created struct {
	header      fasthttp.ResponseHeader
	body, whole []byte
}

func (r *created) writeTo(to io.Writer) error {
	if r.header.StatusCode() != fasthttp.StatusCreated {
		setPrivate(&r.header, fasthttp.StatusCreated)
	}
	r.header.SetContentLength(len(r.body))
	r.whole = append(r.header.AppendBytes(r.whole[:0]), r.body...)
	_, err := to.Write(r.whole)
	return err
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

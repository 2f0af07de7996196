package api

import (
	"bufio"
	"bytes"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// A handler that waits for the writer keeps its stack and fasthttp's buffers, and a few hundred of those outgrow
// the processor's cache. So a post's handler returns with a promise, and couriers send a batch's replies in one go.

// promise is the rest of a handler, which may wait. Its call has the route's method and path, and nothing else of the request.
type promise interface {
	keep(call) error
}

// debt is a reply that a connection owes.
type debt struct {
	promise
	route   *endpoint
	begun   time.Time
	closing bool // it is the connection's last
}

// replyLater ends a handler, which must then return nil. Promises should come due in the order of their making.
func (c call) replyLater(p promise) {
	if c.Request.ConnectionClose() || !c.Request.Header.IsHTTP11() {
		c.SetConnectionClose()
	}
	conn := c.conn()
	conn.debt, conn.promised = debt{promise: p, closing: c.Response.ConnectionClose()}, true
}

// couriers keep the promises of one listener.
type couriers struct {
	debtors chan *conn // has room for every connection
	working sync.WaitGroup
}

// startCouriers takes the context that ends when the server begins to stop.
func startCouriers(serving context.Context, connections int) *couriers {
	cs := &couriers{debtors: make(chan *conn, connections)}
	for range runtime.NumCPU() {
		cs.working.Go(func() { cs.deliver(serving) })
	}
	return cs
}

// take hands over a connection whose handler has made a promise.
func (cs *couriers) take(debtor *conn, route *endpoint, begun time.Time) {
	debtor.debt.route, debtor.debt.begun = route, begun
	debtor.owed.Add(1)
	cs.debtors <- debtor
}

// stop returns once every promise has been kept. No handler may be running.
func (cs *couriers) stop() {
	close(cs.debtors)
	cs.working.Wait()
}

func (cs *couriers) deliver(serving context.Context) {
	c := call{RequestCtx: new(fasthttp.RequestCtx)}
	var reply bytes.Buffer
	buffered := bufio.NewWriter(&reply)
	for debtor := range cs.debtors {
		d := &debtor.debt
		c.Request.Header.SetMethod(d.route.method)
		c.Request.SetRequestURI(d.route.pattern)
		if c.attempt(d.keep); d.closing || serving.Err() != nil {
			c.SetConnectionClose()
		}
		d.route.meter.record(c.Response.StatusCode(), d.begun)
		_, _ = c.Response.Write(buffered), buffered.Flush() // to memory
		debtor.pay(reply.Bytes(), &cs.working)
		c.Response.Reset()
		reply.Reset()
	}
}

package api

import (
	"net/http"
	"net/http/pprof"

	"github.com/valyala/fasthttp"
)

// A reply is held in memory until it is whole, and a trace grows by megabytes a second.
const (
	maxProfileSeconds = 300
	maxTraceSeconds   = 30
)

// pprofRoutes leaves out the command line, which may hold a password for NATS.
func pprofRoutes() []route {
	return []route{
		{fasthttp.MethodGet, "/debug/pprof/", private, servePprof(pprof.Index, maxProfileSeconds)},
		{fasthttp.MethodGet, "/debug/pprof/{id}", private, servePprof(pprof.Index, maxProfileSeconds)},
		{fasthttp.MethodGet, "/debug/pprof/profile", private, servePprof(pprof.Profile, maxProfileSeconds)},
		{fasthttp.MethodGet, "/debug/pprof/trace", private, servePprof(pprof.Trace, maxTraceSeconds)},
	}
}

// servePprof ends a profile early if the daemon stops. It cannot use fasthttp's pprofhandler, which needs a
// request that came from a fasthttp.Server.
func servePprof(handle http.HandlerFunc, maxSeconds int) func(call) error {
	return func(c call) error {
		if _, err := c.number("seconds", 0, maxSeconds); err != nil {
			return err
		}
		request, err := http.NewRequestWithContext(c.conn.listener.serving, http.MethodGet, string(c.URI().RequestURI()), nil)
		if err != nil {
			return err
		}
		reply := &httpReply{c, http.Header{}} // a pointer, because the tracer compares its writers
		handle(reply, request)
		for name := range reply.header {
			c.Response.Header.Set(name, reply.header.Get(name))
		}
		return nil
	}
}

// httpReply is a call as an http.ResponseWriter.
type httpReply struct {
	call
	header http.Header
}

func (r *httpReply) Header() http.Header    { return r.header }
func (r *httpReply) WriteHeader(status int) { r.SetStatusCode(status) }

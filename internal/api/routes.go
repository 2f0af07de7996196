package api

import "github.com/valyala/fasthttp"

// access says who may call a route.
type access int

const (
	// anyone: the token is not looked at.
	anyone access = iota
	// reader: a valid token may show more, and a bad one is ignored.
	reader
	// poster: a token is optional, and a bad one is refused.
	poster
	// admin: the admin's token.
	admin
	// operator: the admin's token, or a Private listener.
	operator
)

type route struct {
	method  string
	pattern string // a path, in which one segment may be "{id}"
	access  access
	handle  func(call) error
}

func (s *Server) routes() []route {
	const get, post = fasthttp.MethodGet, fasthttp.MethodPost
	return []route{
		{get, "/api/v1/comments", anyone, s.listComments},
		{get, "/api/v1/comments/{id}", reader, s.getComment},
		{get, "/api/v1/counts", anyone, s.countByQuery},
		{post, "/api/v1/counts", anyone, s.countByBody},
		{post, "/api/v1/comments", poster, s.postComment},
		{post, "/api/v1/guests", anyone, s.createGuest},

		{post, "/api/v1/admin/comments/status", admin, s.setStatus},

		{get, "/healthz", anyone, alive},
		{get, "/readyz", anyone, s.ready},
		{get, "/metrics", operator, metricsPage(s.node.Metrics)},
	}
}

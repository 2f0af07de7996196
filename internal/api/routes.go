package api

import "github.com/valyala/fasthttp"

// access says who may call a route.
type access int

const (
	// anyone: the token is not looked at.
	anyone access = iota
	// reader: a valid token may show more, and a bad one is ignored.
	reader
	// known: a valid token.
	known
	// poster: a write. A token is optional, and a bad one is refused.
	poster
	// member: a write, with a valid token.
	member
	// cms, moderator and admin: a token with that role or a higher one.
	cms
	moderator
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
	const get, post, put, patch = fasthttp.MethodGet, fasthttp.MethodPost, fasthttp.MethodPut, fasthttp.MethodPatch
	return []route{
		{get, "/api/v1/comments", anyone, s.listComments},
		{get, "/api/v1/comments/{id}", reader, s.getComment},
		{get, "/api/v1/comments/{id}/replies", anyone, s.listReplies},
		{get, "/api/v1/counts", anyone, s.countByQuery},
		{post, "/api/v1/counts", anyone, s.countByBody},
		{get, "/api/v1/rankings", anyone, s.rankings},
		{get, "/api/v1/config", anyone, s.config},
		{get, "/api/v1/me", known, s.me},
		{get, "/html/comments", anyone, s.listAsHTML},

		{post, "/api/v1/comments", poster, s.postComment},
		{post, "/api/v1/guests", anyone, s.createGuest},
		{patch, "/api/v1/comments/{id}", member, s.editComment},
		{fasthttp.MethodDelete, "/api/v1/comments/{id}", member, s.deleteComment},
		{put, "/api/v1/comments/{id}/vote", member, s.vote},
		{post, "/api/v1/comments/{id}/report", member, s.report},

		{post, "/api/v1/admin/comments/status", moderator, s.setStatus},
		{get, "/api/v1/admin/threads", cms, s.getThread},
		{put, "/api/v1/admin/threads", cms, s.putThread},
		{get, "/api/v1/admin/settings", moderator, s.getSettings},
		{patch, "/api/v1/admin/settings", admin, s.patchSettings},

		{get, "/healthz", anyone, alive},
		{get, "/readyz", anyone, s.ready},
		{get, "/metrics", operator, metricsPage(s.node.Metrics)},
	}
}

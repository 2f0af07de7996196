package api

import (
	"github.com/valyala/fasthttp"

	"commentd/internal/identity"
	"commentd/internal/pages"
	"commentd/store"
)

func (s *Server) getComment(c call) error {
	id, valid := store.ParseID(c.id)
	if !valid {
		return store.ErrNotFound
	}
	comment, thread, err := s.node.Pages.Get(id)
	if err != nil {
		return err
	}
	status := statusFor(c.caller, &comment.Comment)
	if status == "" && comment.Status != store.Approved {
		return store.ErrNotFound
	}
	body := pages.AppendComment(c.buffer(), id.Slot, &comment,
		"thread", thread.Key, "title", thread.Title, "url", thread.URL, "status", status)
	if status != "" {
		return c.sendPrivate(fasthttp.StatusOK, body)
	}
	// A cache must not give this to the author, who would be shown more.
	c.Response.Header.Set(fasthttp.HeaderVary, fasthttp.HeaderAuthorization)
	return c.sendPublic(body)
}

// statusFor returns the status that a caller may see, or "" if it is none of their business.
func statusFor(caller *identity.Caller, comment *store.Comment) string {
	switch {
	case caller == nil || (!caller.Admin && caller.ID != comment.Author.ID):
		return ""
	case comment.Status == store.Spam && !caller.Admin:
		return store.Pending.String() // a spammer must not learn what gets through
	}
	return comment.Status.String()
}

package api

import (
	"encoding/json"

	"github.com/valyala/fasthttp"

	"commentd/internal/pages"
)

type authorReply struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Picture string `json:"picture,omitempty"`
	Region  string `json:"region,omitempty"`
}

type meReply struct {
	Author   authorReply       `json:"author"`
	Own      []json.RawMessage `json:"own"`
	Votes    map[string]int8   `json:"votes"`
	Role     string            `json:"role"`
	Channels []string          `json:"channels"`
}

// me adds to a thread's public pages what only the caller may see. Without a thread, it says who they are.
func (s *Server) me(c call) error {
	a := c.caller.Author
	reply := meReply{
		Author: authorReply{a.ID, a.Name, a.Kind.String(), a.Picture, a.Region}, Own: []json.RawMessage{}, Votes: map[string]int8{},
		Role: c.caller.Role.String(), Channels: append([]string{}, c.caller.Channels...),
	}
	if !c.QueryArgs().Has("thread") {
		return c.sendValue(fasthttp.StatusOK, reply)
	}
	key, err := s.threadKey(c.param("thread"))
	if err != nil {
		return err
	}
	personal, err := s.node.Pages.Personal(key, a.ID)
	if err != nil {
		return err
	}
	for i := range personal.Own {
		own := &personal.Own[i]
		reply.Own = append(reply.Own, pages.AppendComment(nil, personal.Slot, own, "status", authorsStatus(&own.Comment), "reason", authorsReason(&own.Comment)))
	}
	for _, vote := range personal.Votes {
		reply.Votes[vote.ID.String()] = vote.Value
	}
	return c.sendValue(fasthttp.StatusOK, reply)
}

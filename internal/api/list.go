package api

import (
	"math"

	"commentd/internal/pages"
	"commentd/store"
)

const maxPageSize = 100

func (s *Server) listComments(c call) error {
	key, err := s.threadKey(c.param("thread"))
	if err != nil {
		return err
	}
	q := store.Query{Size: pages.DefaultSize, Page: 1}
	if c.QueryArgs().Len() > 1 {
		if q, err = c.query(); err != nil {
			return err
		}
	}
	if q.Page == 1 && q.Size == pages.DefaultSize && !q.Oldest {
		ready, err := s.node.Pages.First(key)
		if err != nil {
			return err
		}
		return c.sendReady(jsonType, ready)
	}
	body, err := s.node.Pages.Append(c.buffer(), key, q)
	if err != nil {
		return err
	}
	return c.sendPublic(body)
}

// query reads which page of a list is wanted.
func (c call) query() (q store.Query, err error) {
	if q.Size, err = c.number("size", pages.DefaultSize, maxPageSize); err != nil {
		return q, err
	}
	if q.Page, err = c.number("page", 0, math.MaxInt); err != nil {
		return q, err
	}
	if q.Exact, err = c.flag("exact"); err != nil {
		return q, err
	}
	order := c.param("order")
	if q.Oldest = string(order) == "oldest"; !q.Oldest && len(order) > 0 && string(order) != "newest" {
		return q, malformed("bad_order", "order must be newest or oldest")
	}
	if view := c.param("view"); len(view) > 0 && string(view) != "flat" {
		return q, malformed("bad_view", "view must be flat")
	}

	cursor, around := c.param("cursor"), c.param("around")
	switch asked := q.Oldest; {
	case min(q.Page, 1)+min(len(cursor), 1)+min(len(around), 1) > 1:
		return q, malformed("bad_page", "give only one of page, cursor and around")
	case len(cursor) > 0:
		if !pages.ParseCursor(string(cursor), &q) {
			return q, malformed("bad_cursor", "the cursor is not one that a list gave as next or prev")
		} else if len(order) > 0 && q.Oldest != asked {
			return q, malformed("bad_cursor", "the cursor belongs to a list in another order")
		}
	case len(around) > 0:
		var valid bool
		if q.Around, valid = store.ParseID(string(around)); !valid {
			return q, malformed("bad_around", "around is not the id of a comment")
		}
	default:
		q.Page = max(q.Page, 1)
	}
	return q, nil
}

package api

import (
	"encoding/json"
	"time"

	"github.com/valyala/fasthttp"

	"commentd/internal/settings"
)

// revisedSettings are the settings at one revision of the store.
type revisedSettings struct {
	*settings.Settings
	revision uint64
}

func (s *Server) settings() (*settings.Settings, error) {
	revision := s.node.Store.Revision()
	if known := s.site.Load(); known != nil && known.revision == revision {
		return known.Settings, nil
	}
	text, err := s.node.Store.Value(settings.Name)
	if err != nil {
		return nil, err
	}
	site, err := settings.Parse(text)
	if err == nil {
		s.site.Store(&revisedSettings{site, revision})
	}
	return site, err
}

func (s *Server) config(c call) error {
	site, err := s.settings()
	if err != nil {
		return err
	}
	return c.sendPublicValue(map[string]any{
		"max_text": site.MaxText, "guests": site.Guests, "edit_seconds": site.EditSeconds, "poll_seconds": site.PollSeconds, "read_only": site.ReadOnly,
	})
}

func (s *Server) getSettings(c call) error {
	site, err := s.settings()
	if err != nil {
		return err
	}
	return c.sendValue(fasthttp.StatusOK, site)
}

func (s *Server) patchSettings(c call) error {
	var change map[string]json.RawMessage
	if err := c.decode(&change); err != nil {
		return err
	} else if len(change) == 0 {
		return s.getSettings(c)
	}
	site, err := s.node.Writer.ChangeSettings(time.Now(), c.staff(), change)
	if err != nil {
		return err
	}
	return c.sendValue(fasthttp.StatusOK, site)
}

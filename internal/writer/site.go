package writer

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"commentd/internal/settings"
	"commentd/store"
)

// The refusals that a thread's state and the site's settings give.
var (
	ErrThreadClosed = errors.New("the thread is closed")
	ErrReadOnly     = errors.New("comments are read-only for now")
	ErrOtherChannel = errors.New("the thread is in a channel that this token does not cover")
)

// Staff is whoever gives a moderator's or a CMS's command.
type Staff struct {
	Actor    string
	Channels []string // if there are any, the only ones that they may touch
}

// Covers reports whether they may touch a channel.
func (s Staff) Covers(channel string) bool {
	return len(s.Channels) == 0 || slices.Contains(s.Channels, channel)
}

// settings are kept parsed, so that a post does not read the state table.
func (t *turn) settings() (*settings.Settings, error) {
	if *t.parsed == nil {
		text, err := t.Value(settings.Name)
		if err == nil {
			*t.parsed, err = settings.Parse(text)
		}
		if err != nil {
			return nil, err
		}
	}
	return *t.parsed, nil
}

// admit returns the settings, if someone may post, edit or vote in a thread.
func (t *turn) admit(state store.ThreadState, author store.AuthorKind) (*settings.Settings, error) {
	site, err := t.settings()
	switch {
	case err != nil:
		return nil, err
	case state != store.Active:
		return nil, ErrThreadClosed
	case site.ReadOnly && author != store.Staff:
		return nil, ErrReadOnly
	}
	return site, nil
}

// ChangeSettings is settings.Patch on the stored settings. It returns all of them.
func (w *Writer) ChangeSettings(now time.Time, by Staff, change map[string]json.RawMessage) (*settings.Settings, error) {
	var result *settings.Settings
	r := &request{time: now, decide: func(t *turn) error {
		old, err := t.Value(settings.Name)
		if err != nil {
			return err
		}
		var text string
		if text, result, err = settings.Patch(old, change); err != nil || text == old {
			return err
		}
		*t.parsed = nil
		if err := t.SetValue(store.Value{Name: settings.Name, Text: text}); err != nil {
			return err
		}
		names := strings.Join(slices.Sorted(maps.Keys(change)), " ")
		return t.Audit(store.AuditEntry{Time: t.now, Actor: by.Actor, Action: "settings", Target: names, Detail: old})
	}}
	if err := w.submit(w.others, r, w.opts.Patience); err != nil {
		return nil, err
	}
	return result, nil
}

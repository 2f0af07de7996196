package writer

import (
	"errors"
	"time"

	"commentd/internal/settings"
	"commentd/store"
)

// What authors may do to their own comments.

// The refusals of an edit or a deletion.
var (
	ErrNotAuthor   = errors.New("only its author can change a comment")
	ErrTooLate     = errors.New("the time for editing this comment has passed")
	ErrNotEditable = errors.New("a comment that has been removed cannot be edited")
)

// Edit is the command to replace a comment's text, which has been cleaned and checked.
type Edit struct {
	Time   time.Time
	ID     store.ID
	Author store.Author
	Text   string
}

// Edit returns the comment as it now is, and its thread's key.
func (w *Writer) Edit(e *Edit) (*Posted, error) {
	posted := &Posted{Slot: e.ID.Slot}
	r := &request{time: e.Time, grows: true, decide: func(t *turn) error { return e.decide(t, posted) }}
	if err := w.submit(w.posts, r, w.opts.Patience); err != nil {
		return nil, err
	}
	return posted, nil
}

func (e *Edit) decide(t *turn, posted *Posted) error {
	c, thread, err := t.own(e.ID, e.Author.ID)
	if err != nil {
		return err
	}
	site, err := t.admit(thread.State, e.Author.Kind)
	switch {
	case err != nil:
		return err
	case c.Status != store.Approved && c.Status != store.Pending:
		return ErrNotEditable
	case t.now.Sub(c.Time) > time.Duration(site.EditSeconds)*time.Second:
		return ErrTooLate
	case c.Text != e.Text:
		err = t.Edit(e.ID, e.Text, c.Attrs)
		if err == nil && c.Status == store.Approved && isHeld(site, &thread, e.Author.Kind) {
			err = t.SetStatus(e.ID, store.StatusChange{Status: store.Pending, Time: t.now, Actor: e.Author.ID})
		}
	}
	if posted.Thread = thread.Key; err == nil {
		posted.Quoted, err = t.Get(e.ID)
	}
	return err
}

// Withdraw deletes an author's own comment, for good. It works in any thread, and may be repeated.
func (w *Writer) Withdraw(now time.Time, id store.ID, author string) error {
	return w.submit(w.posts, &request{time: now, decide: func(t *turn) error {
		if c, _, err := t.own(id, author); err != nil || c.Withdrawn {
			return err
		}
		return t.SetStatus(id, store.StatusChange{Status: store.Deleted, Time: t.now, Moderated: true, Withdrawn: true, Actor: author})
	}}, w.opts.Patience)
}

// own returns an author's comment. Others do not learn that one which is not public exists.
func (t *turn) own(id store.ID, author string) (c store.Quoted, thread store.Thread, err error) {
	if c, err = t.Get(id); err == nil {
		thread, err = t.Thread(id.Slot)
	}
	switch {
	case err != nil || c.Author.ID == author:
		return c, thread, err
	case c.Status != store.Approved || thread.State == store.Hidden:
		return c, thread, store.ErrNotFound
	}
	return c, thread, ErrNotAuthor
}

// isHeld reports whether what someone writes in a thread waits for a moderator.
func isHeld(site *settings.Settings, thread *store.Thread, author store.AuthorKind) bool {
	rule := thread.Moderation
	if rule == "" {
		rule = site.Moderation
	}
	return rule == settings.ReviewBefore && author != store.Staff
}

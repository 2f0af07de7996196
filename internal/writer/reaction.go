package writer

import (
	"time"

	"commentd/store"
)

// What readers may do to public comments.

// Vote sets a person's vote, and returns the comment's counts.
func (w *Writer) Vote(now time.Time, id store.ID, voter store.Author, value int8) (store.Counts, error) {
	counts := new(store.Counts)
	r := &request{time: now, grows: true, patient: true, decide: func(t *turn) error {
		state, err := t.public(id)
		if err == nil {
			_, err = t.admit(state, voter.Kind)
		}
		if err == nil {
			*counts, err = t.Vote(store.Vote{ID: id, Voter: voter.ID, Value: value, Time: t.now})
		}
		return err
	}}
	if err := w.submit(w.posts, r, w.opts.Patience); err != nil {
		return store.Counts{}, err
	}
	return *counts, nil
}

// Report records a complaint, once for each person. A closed thread still takes them.
func (w *Writer) Report(report store.Report) error {
	return w.submit(w.posts, &request{time: report.Time, grows: true, decide: func(t *turn) error {
		if _, err := t.public(report.ID); err != nil {
			return err
		}
		report.Time = t.now
		return t.Report(report)
	}}, w.opts.Patience)
}

// public returns the state of a public comment's thread, or store.ErrNotFound.
func (t *turn) public(id store.ID) (store.ThreadState, error) {
	c, err := t.Standing(id)
	if err != nil {
		return 0, err
	}
	state, err := t.State(id.Slot)
	if err == nil && (c.Status != store.Approved || state == store.Hidden) {
		err = store.ErrNotFound
	}
	return state, err
}

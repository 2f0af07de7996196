package writer

import (
	"errors"
	"strings"
	"time"

	"commentd/store"
)

// SetStatus is a moderator's command to give some comments one status.
type SetStatus struct {
	Time     time.Time
	IDs      []store.ID
	Versions map[store.ID]uint32 // as the moderator read them, for those that are given
	Status   store.Status
	Reason   string
	Staff
}

// StatusResult says what became of each id. Those that already had the status are in no part of it.
type StatusResult struct {
	Changed   int
	Conflicts []store.ID // changed since the moderator read them, or deleted by their author
	Missing   []store.ID
}

// SetStatus changes all the comments that it can, or, after an error, possibly none.
func (w *Writer) SetStatus(s *SetStatus) (StatusResult, error) {
	var result StatusResult
	r := &request{time: s.Time, decide: func(t *turn) error { return s.decide(t, &result) }}
	if err := w.submit(w.others, r, w.opts.Patience); err != nil {
		return StatusResult{}, err
	}
	return result, nil
}

func (s *SetStatus) decide(t *turn, result *StatusResult) error {
	change := store.StatusChange{Status: s.Status, Time: t.now, Moderated: true, Actor: s.Actor, Reason: s.Reason}
	var changed, previous []string
	seen := map[store.ID]bool{}
	for _, id := range s.IDs {
		if seen[id] {
			continue
		}
		seen[id] = true
		current, err := t.Standing(id)
		if err == nil && len(s.Channels) > 0 {
			var thread store.Thread
			if thread, err = t.Thread(id.Slot); err == nil && !s.Covers(thread.Channel) {
				err = ErrOtherChannel
			}
		}
		version, versioned := s.Versions[id]
		switch {
		case errors.Is(err, store.ErrNotFound):
			result.Missing = append(result.Missing, id)
		case err != nil:
			return err
		case (versioned && version != current.Version) || (current.Withdrawn && s.Status != current.Status):
			result.Conflicts = append(result.Conflicts, id)
		case current.Status != s.Status:
			if err := t.SetStatus(id, change); err != nil {
				return err
			}
			changed, previous = append(changed, id.String()), append(previous, current.Status.String())
		}
	}
	if result.Changed = len(changed); result.Changed == 0 {
		return nil
	}
	return t.Audit(store.AuditEntry{
		Time: t.now, Actor: s.Actor, Action: "status." + s.Status.String(), Reason: s.Reason,
		Target: strings.Join(changed, " "), Detail: strings.Join(previous, " "),
	})
}

package pages

import "commentd/store"

// What a reader is told of their own doings in a thread ends at these.
const (
	maxOwn   = 20
	maxVotes = 1000
)

// Personal is what one reader has done in one thread that its public pages do not show.
type Personal struct {
	Slot  store.Slot
	Own   []store.Quoted // not approved, nor deleted by the reader, nor erased; newest first
	Votes []store.Vote
}

// Personal returns nothing for an unknown thread.
func (r *Reader) Personal(key, reader string) (p Personal, err error) {
	err = r.gate.pass(ordinary, func() error {
		slot, thread, err := r.find(key)
		if p.Slot = slot; err != nil || thread.Key == "" {
			return err
		}
		floors, err := r.store.Unlisted(slot, reader, maxOwn)
		if err != nil {
			return err
		}
		for _, floor := range floors {
			c, _, err := r.store.Get(store.ID{Slot: slot, Floor: floor})
			if err != nil {
				return err
			} else if c.Status != store.Approved && !c.Withdrawn && !c.Erased {
				p.Own = append(p.Own, *Unquoted(&c, &thread))
			}
		}
		p.Votes, err = r.store.Votes(slot, reader, maxVotes)
		return err
	})
	return p, err
}

// Unquoted takes the quotation from a comment in a hidden thread, which only its author still sees.
func Unquoted(c *store.Quoted, thread *store.Thread) *store.Quoted {
	if thread.State == store.Hidden {
		c.Quote = store.Quote{}
	}
	return c
}

// Thread returns what is known of a thread. The Key is empty if there is none.
func (r *Reader) Thread(key string) (thread store.Thread, err error) {
	err = r.gate.pass(opening, func() (err error) {
		_, thread, err = r.find(key)
		return err
	})
	return thread, err
}

func (r *Reader) find(key string) (slot store.Slot, thread store.Thread, err error) {
	slot, exists, err := r.store.Find(key)
	if exists {
		thread, err = r.store.Thread(slot)
	}
	return slot, thread, err
}

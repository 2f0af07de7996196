package writer

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"commentd/internal/settings"
	"commentd/store"
)

// The refusals of a post.
var (
	ErrBadParent     = errors.New("the parent is not a public comment of this thread")
	ErrUnknownThread = errors.New("there is no such thread, and only the CMS creates them")
	ErrKeyReused     = errors.New("this Idempotency-Key was used for a different post")
)

// The attributes of a thread that hold what its first poster's page said about the article.
// Anyone can claim anything there, so they are not the thread's public title and URL.
const (
	ReaderTitleAttr = "reader.title"
	ReaderURLAttr   = "reader.url"
)

// Post is the command to add a comment. Its texts have been cleaned and checked.
type Post struct {
	Time       time.Time
	Thread     string
	Author     store.Author
	Text       string
	Parent     store.ID
	Status     store.Status
	Title, URL string
	Retry      Retry
}

// Posted is the comment that a post became, now or the first time that it was sent.
type Posted struct {
	Slot   store.Slot
	Thread string // its key, which is not the one given if that was an alias
	store.Quoted
}

// Post adds a comment. On success it is durable, and every later read shows it.
func (w *Writer) Post(p *Post) (*Posted, error) {
	posted := new(Posted)
	r := &request{time: p.Time, grows: true, decide: func(t *turn) error { return p.decide(t, posted) }}
	if err := w.submit(w.posts, r, w.opts.Patience); err != nil {
		return nil, err
	}
	return posted, nil
}

func (p *Post) decide(t *turn, posted *Posted) (err error) {
	if earlier, ok := t.receipts.find(p.Retry.Key, t.now.UnixMicro()); ok && p.Retry != (Retry{}) {
		if earlier.Body != p.Retry.Body {
			return ErrKeyReused
		}
		posted.Slot = earlier.id.Slot
		thread, err := t.Thread(posted.Slot)
		if posted.Thread = thread.Key; err == nil {
			posted.Quoted, err = t.Get(earlier.id)
		}
		if thread.State == store.Hidden {
			posted.Quote = store.Quote{}
		}
		return err
	}
	found, err := t.locate(p.Thread)
	if err != nil {
		return err
	}
	site, err := t.admit(found.State, p.Author.Kind)
	if err != nil {
		return err
	} else if !found.exists && site.CMSThreadsOnly {
		return ErrUnknownThread
	}
	slot := found.slot
	if posted.Quote, err = p.quote(t, slot); err != nil {
		return err
	}
	if p.describe(&found, site) {
		if _, err := t.SetThread(found.Thread); err != nil {
			return err
		}
	}
	posted.Slot, posted.Thread = slot, found.Key
	posted.Comment = store.Comment{Parent: p.Parent.Floor, Time: t.now, Author: p.Author, Text: p.Text, Status: p.Status}
	if p.Status == store.Approved && isHeld(site, &found.Thread, p.Author.Kind) {
		posted.Status = store.Pending
	}
	if err := t.Add(slot, &posted.Comment); err != nil {
		return err
	}
	if p.Retry != (Retry{}) {
		t.receipt = &receipt{p.Retry, store.ID{Slot: slot, Floor: posted.Floor}, t.now.UnixMicro()}
	}
	return nil
}

func (p *Post) quote(t *turn, slot store.Slot) (store.Quote, error) {
	if p.Parent == (store.ID{}) {
		return store.Quote{}, nil
	}
	if p.Parent.Slot != slot {
		return store.Quote{}, ErrBadParent
	}
	parent, err := t.Get(p.Parent)
	if errors.Is(err, store.ErrNotFound) || (err == nil && parent.Status != store.Approved) {
		return store.Quote{}, ErrBadParent
	}
	return store.Quote{Public: true, Name: parent.Author.Name, Text: parent.Text}, err
}

// describe adds what the poster's page says of the article, and reports whether the thread must be stored.
func (p *Post) describe(thread *located, site *settings.Settings) bool {
	if !thread.exists {
		thread.Attrs = map[string]string{ReaderTitleAttr: p.Title, ReaderURLAttr: p.URL}
		maps.DeleteFunc(thread.Attrs, func(_, value string) bool { return value == "" })
	}
	if site.TrustReaderTitles && thread.Title == "" && p.Title != "" && (p.URL == "" || site.Allows(p.URL)) {
		thread.Title, thread.URL = p.Title, cmp.Or(thread.URL, p.URL)
		return true
	}
	return !thread.exists
}

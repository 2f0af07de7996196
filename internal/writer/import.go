package writer

import (
	"cmp"
	"maps"
	"time"

	"commentd/store"
)

// MissingParentAttr keeps the source's id of a parent that was not there when its reply was imported.
const MissingParentAttr = "import.parent"

// Import is the command to take over comments from another system, in order.
type Import struct {
	Time     time.Time
	Comments []ImportedComment
}

// ImportedComment is a comment that has been cleaned and checked. Its Origin must have an ID.
type ImportedComment struct {
	Thread  store.Thread
	Comment store.Comment // a zero Time means now
	Parent  string        // the parent's Origin.ID
	// ParentOptional says that Parent may be the source's way of saying "none".
	ParentOptional bool
}

// ImportResult counts comments.
type ImportResult struct {
	Imported, Updated, Skipped int
	Orphans                    int // of the imported: replies that became top-level
}

// Import adds the comments that are new, and takes over the source's changes of status.
// It waits as long as that takes.
func (w *Writer) Import(im *Import) (ImportResult, error) { return run(w, inBulk, im.Time, im) }

func (im *Import) decide(t *turn) (result ImportResult, err error) {
	for i := 0; i < len(im.Comments) && err == nil; i++ {
		err = im.Comments[i].decide(t, &result)
	}
	return result, err
}

func (ic *ImportedComment) decide(t *turn, result *ImportResult) error {
	slot, err := ic.describeThread(t)
	if err != nil {
		return err
	}
	c := ic.Comment
	floor, err := t.FindImported(slot, c.Origin.Source, c.Origin.ID)
	if err != nil {
		return err
	} else if floor != 0 {
		return ic.update(t, store.ID{Slot: slot, Floor: floor}, result)
	}
	if ic.Parent != "" {
		if c.Parent, err = t.FindImported(slot, c.Origin.Source, ic.Parent); err != nil {
			return err
		} else if c.Parent == 0 && !ic.ParentOptional {
			c.Attrs = map[string]string{MissingParentAttr: ic.Parent}
			maps.Copy(c.Attrs, ic.Comment.Attrs)
			result.Orphans++
		}
	}
	if c.Time.IsZero() {
		c.Time = t.now
	}
	erased, err := t.Value(ErasedPrefix + c.Author.ID)
	if err != nil {
		return err
	}
	c.Erased = erased != ""
	result.Imported++
	return t.Add(slot, &c)
}

func (ic *ImportedComment) update(t *turn, id store.ID, result *ImportResult) error {
	current, err := t.Standing(id)
	if err != nil {
		return err
	}
	if current.Moderated || current.Erased || current.Status == ic.Comment.Status {
		result.Skipped++
		return nil
	}
	result.Updated++
	return t.SetStatus(id, store.StatusChange{Status: ic.Comment.Status, Time: t.now, Actor: "import:" + ic.Comment.Origin.Source})
}

// describeThread creates the thread, or fills in what is not known of it yet.
func (ic *ImportedComment) describeThread(t *turn) (store.Slot, error) {
	given := ic.Thread
	found, err := t.locate(given.Key)
	if err != nil {
		return 0, err
	}
	merged, fallback := found.Thread, given
	if !found.exists { // what the source says beats a route
		merged, fallback = given, found.Thread
	}
	merged.Title, merged.URL = cmp.Or(merged.Title, fallback.Title), cmp.Or(merged.URL, fallback.URL)
	if merged.Channel = cmp.Or(merged.Channel, fallback.Channel); len(merged.Topics) == 0 {
		merged.Topics = fallback.Topics
	}
	if !found.exists {
		merged.Opened = earliest(t.now, given.Opened, ic.Comment.Time)
	}
	if found.exists && merged.Title == found.Title && merged.URL == found.URL && merged.Channel == found.Channel && len(merged.Topics) == len(found.Topics) {
		return found.slot, nil
	}
	return t.SetThread(merged)
}

// earliest passes over the others that are zero.
func earliest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if !other.IsZero() && other.Before(first) {
			first = other
		}
	}
	return first
}

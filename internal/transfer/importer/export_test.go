package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "commentd/internal/testutil/testbed"
	"commentd/internal/transfer/importer"
	"commentd/internal/writer"
	"commentd/store"
)

// livedIn returns a store that has seen imports and a seeded mixture of every change to a comment.
func livedIn(t *testing.T, seed uint64) *target {
	s, rng := newTarget(t), Seeded(seed)
	s.add(sample("wordpress.xml"))
	s.add(clean, `{"thread":"42","text":"no id","name":"`+strings.Repeat("long ", 20)+`"}`)
	title, state, aliases := "<A> \"title\"", store.Closed, []string{"moved", "https://old.example/moved"}
	Must(s.Writer.DescribeThread(&writer.DescribeThread{Time: time.Now(), Key: "empty", Title: &title, State: &state, Aliases: &aliases}))
	for i := range 150 {
		all := s.comments()
		c, now := all[rng.IntN(len(all))], time.Now()
		id, by := store.ID{Slot: c.Slot, Floor: c.Floor}, writer.Reader{}
		by.Author = store.Author{ID: fmt.Sprint("u", rng.IntN(30)), Name: "Reader", Kind: store.User, Region: "北京"}
		switch rng.IntN(12) { // the writer refuses some of these, as it would on a site
		case 0:
			_, _ = s.Writer.SetStatus(&writer.SetStatus{Time: now, IDs: []store.ID{id}, Status: store.Status(1 + rng.IntN(5))})
		case 1:
			_, _ = s.Writer.Vote(&writer.Vote{Time: now, ID: id, By: by, Value: 1})
		case 2:
			_ = s.Writer.Withdraw(&writer.Withdraw{Time: now, ID: id, Author: c.Author.ID})
		case 3:
			by.Author = c.Author
			_, _ = s.Writer.Edit(&writer.Edit{Time: now, ID: id, By: by, Text: "edited"})
		case 4, 5:
			_, _ = s.Writer.Pin(&writer.Pin{Time: now, ID: id, Pinned: true})
		case 6, 7:
			_, _ = s.Writer.Post(&writer.Post{Time: now, Thread: c.Key, By: by, Parent: id, Text: "a\n\u2028\x00<reply>"})
		default:
			Must(s.Writer.Post(&writer.Post{Time: now, Thread: fmt.Sprint("news/", rng.IntN(3)), By: by, Text: fmt.Sprint(i), Title: "A reader's title"}))
		}
	}
	for _, key := range []string{ferry, "news/0"} {
		c, _, err := s.Store.Get(store.ID{Slot: s.list(key).Slot, Floor: 1})
		OK(err)
		s.erase(c.Author.ID)
		Must(s.Writer.Post(&writer.Post{Time: time.Now(), Thread: "news/0", By: writer.Reader{Author: c.Author}, Text: "back again"}))
	}
	return s
}

func (s *target) erase(author string) {
	step := &writer.Step{Time: time.Now(), Job: *Must(s.Writer.EraseAuthor(&writer.EraseAuthor{Time: time.Now(), Author: author}))}
	for _, c := range s.comments() {
		if c.Author.ID == author {
			step.IDs = append(step.IDs, store.ID{Slot: c.Slot, Floor: c.Floor})
		}
	}
	Must(s.Writer.Step(step))
}

func TestErasureThereOrHereReachesExportedComments(t *testing.T) {
	old, earlier, later := newTarget(t), newTarget(t), newTarget(t)
	old.add(clean)
	before, author := old.export(), old.list("42").Comments[0].Author.ID
	earlier.add(before)
	old.erase(author)
	Equal(t, "a later export", earlier.add(old.export()), importer.Totals{Read: 2, Updated: 1, Skipped: 1})
	later.erase(author)
	later.add(before)
	for _, s := range []*target{earlier, later} {
		s.add(`{"thread":"b","author_id":9,"text":"secret"}`)
		Equal(t, "traces", []bool{strings.Contains(s.export(), "支持"), strings.Contains(s.export(), "secret")}, []bool{false, false})
	}
}

func TestAnExportImportedIntoAnEmptyStoreGivesTheSameStore(t *testing.T) {
	for seed := range uint64(5) {
		old, s := livedIn(t, seed), newTarget(t)
		file, count := old.export(), len(old.comments())
		Contains(t, "the export", file, `"pinned":`, `"edited":true`, `"withdrawn":true`, `"moderated":true`, `"erased":true`, `"up":`)
		Equal(t, "the totals", s.add(file), importer.Totals{Read: count, Imported: count})
		copies := s.comments()
		for i, want := range old.comments() {
			copies[i].Decision, want.Decision = nil, nil // compared in the export, without the flags that the comment has too
			Equal(t, "a comment", copies[i], want)
		}
		Equal(t, "the export", s.export(), file)
		s.verify(t)
		Equal(t, "once more", s.add(file), importer.Totals{Read: count, Skipped: count})
		Equal(t, "the old site's file once more", s.add(sample("wordpress.xml")).Imported, 0)
	}
}

func TestExportedCommentsFollowThoseThatAThreadHas(t *testing.T) {
	old, s := newTarget(t), newTarget(t)
	old.add(line("a", 1, 0, 1), line("a", 2, 1, 2))
	s.add(`{"thread":"a","text":"here"}`)
	Equal(t, "the totals", s.add(old.export()), importer.Totals{Read: 2, Imported: 2, Moved: 2})
	Equal(t, "the floors", s.texts(), []string{"here^0", "1^0", "2^2"})
	Equal(t, "once more", s.add(old.export()), importer.Totals{Read: 2, Skipped: 2})
}

func TestTheExportFormatStaysAsItIs(t *testing.T) {
	s := newTarget(t)
	s.add(sample("export.jsonl"))
	Equal(t, "the export", s.export(), sample("export.jsonl"))
}

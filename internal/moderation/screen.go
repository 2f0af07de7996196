package moderation

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"commentd/internal/errcode"
	"commentd/internal/settings"
	"commentd/internal/wordlist"
	"commentd/internal/writer"
	"commentd/store"
)

// ErrBlocked does not name the word, which would teach a spammer the list.
var ErrBlocked = errcode.New(errcode.Unacceptable, "blocked_text", "the text or the name has a word that is not allowed here")

// wordReason, and the word, is a reason for holding a comment.
const wordReason = "word:"

const duplicateReason = "duplicate"

// wordLists is the matcher for the lists as they were at one revision of the store.
type wordLists struct {
	*wordlist.Matcher
	edition  string
	revision uint64
}

// matcher waits for a new matcher only if there is no old one, or if it must be current. Building
// one takes a while, and whoever changes a list waits for that before they are answered.
func (d *Desk) matcher(current bool) (*wordlist.Matcher, error) {
	known := d.words.Load()
	if known != nil && known.revision == d.store.Revision() {
		return known.Matcher, nil
	} else if known == nil || current {
		d.building.Lock()
	} else if !d.building.TryLock() {
		return known.Matcher, nil
	}
	defer d.building.Unlock()
	lists := wordLists{revision: d.store.Revision()}
	var err error
	if lists.edition, err = d.store.Value(writer.WordsValue); err != nil {
		return nil, err
	}
	if known = d.words.Load(); known != nil && known.edition == lists.edition {
		lists.Matcher = known.Matcher
	} else if lists.edition != "" {
		block, blockErr := writer.ReadWords(d.store, "block")
		review, reviewErr := writer.ReadWords(d.store, "review")
		if err := cmp.Or(blockErr, reviewErr); err != nil {
			return nil, err
		}
		lists.Matcher = wordlist.New(block, review)
	}
	d.words.Store(&lists)
	return lists.Matcher, nil
}

// ChangeWords returns once the new lists are in force.
func (d *Desk) ChangeWords(c *writer.ChangeWords) error {
	if err := d.writer.ChangeWords(c); err != nil {
		return err
	}
	_, err := d.matcher(true)
	return err
}

// ScreenName returns ErrBlocked for a name that no post could have.
func (d *Desk) ScreenName(name string) error {
	words, err := d.matcher(false)
	if match, _ := words.Find(name); match.Blocks {
		return ErrBlocked
	}
	return err
}

// screen returns the reasons to hold what someone has written, or ErrBlocked. The staff pass.
func (d *Desk) screen(site *settings.Settings, author store.Author, text string) (heldFor []string, err error) {
	words, err := d.matcher(false)
	if err != nil || author.Kind == store.Staff {
		return nil, err
	}
	inText, _ := words.Find(text)
	inName, _ := words.Find(author.Name)
	if inText.Blocks || inName.Blocks {
		return nil, ErrBlocked
	} else if word := cmp.Or(inText.Word, inName.Word); word != "" {
		heldFor = append(heldFor, wordReason+word)
	}
	if site.HoldLinks && (wordlist.HasLink(text) || wordlist.HasLink(author.Name)) {
		heldFor = append(heldFor, "links")
	}
	if site.SpamThreshold > 0 {
		if score := d.learned.Load().model.Score(text); score >= site.SpamThreshold {
			heldFor = append(heldFor, fmt.Sprintf("spam:%.2f", score))
		}
	}
	return heldFor, nil
}

// ScreenPost gives a post the filters' verdicts, or returns ErrBlocked.
func (d *Desk) ScreenPost(site *settings.Settings, p *writer.Post) (err error) {
	if p.HeldFor, err = d.screen(site, p.By.Author, p.Text); err != nil || p.By.Kind == store.Staff {
		return err
	}
	if site.HoldDuplicates && d.repeats.Pasted(p.Text, p.Thread, p.Time) {
		p.HeldFor = append(p.HeldFor, duplicateReason)
	}
	if site.TrustReaderTitles {
		words := d.words.Load()
		_, inTitle := words.Find(p.Title)
		_, inURL := words.Find(p.URL)
		p.TitleListed = inTitle || inURL
	}
	if site.HoldFirstTime {
		p.FirstTime, err = d.isUnpublished(p.By.ID)
	}
	return err
}

// ScreenEdit is ScreenPost for an edit, which cannot change the name.
func (d *Desk) ScreenEdit(site *settings.Settings, e *writer.Edit) (err error) {
	if e.HeldFor, err = d.screen(site, store.Author{Kind: e.By.Kind}, e.Text); err != nil || e.By.Kind == store.Staff || !site.HoldDuplicates {
		return err
	}
	thread, err := d.store.Thread(e.ID.Slot)
	if thread.Key != "" && d.repeats.Pasted(e.Text, thread.Key, e.Time) {
		e.HeldFor = append(e.HeldFor, duplicateReason)
	}
	return err
}

// isUnpublished reports whether none of an author's last few comments is approved.
func (d *Desk) isUnpublished(author string) (bool, error) {
	unpublished, looked := true, 0
	err := d.views.Comments(author, everything, func(r store.Ref) bool {
		found, _ := d.store.Summaries(r.Slot, r.Floor, 1) // one that cannot be read vouches for nobody
		unpublished, looked = len(found) == 0 || found[0].Status != store.Approved, looked+1
		return unpublished && looked < 20
	})
	return unpublished, err
}

var everything = store.Span{From: store.Ref{Time: math.MinInt64}, To: store.Ref{Time: math.MaxInt64}}

// Matched returns the listed word that a comment was held for, as it is spelled there, or "".
func Matched(c *store.Comment) string {
	for _, reason := range writer.HeldFor(c) {
		if word, isWord := strings.CutPrefix(reason, wordReason); isWord {
			match, _ := wordlist.New(nil, []string{word}).Find(c.Text + "\n" + c.Author.Name)
			return match.Found
		}
	}
	return ""
}

package api_test

import (
	"strings"
	"sync"
	"testing"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

func TestTextComesBackAsItWasPosted(t *testing.T) {
	s := newSite(t)
	for posted, want := range map[string]string{
		"支":                            "支",
		`a < b && c "\" </script> 👍🏽`:  `a < b && c "\" </script> 👍🏽`,
		"\u3000 one\r\ntwo\rthree\n\n": "one\ntwo\nthree",
		"a\x00\x1b\t\u2028b":           "a\x00\x1b\t\u2028b",
		strings.Repeat("😀", 5000):      strings.Repeat("😀", 5000),
	} {
		c := Must(s.Post(client.Draft{Thread: "story", Text: posted, Name: "<王>"}))
		listed := Must(s.List("story", "")).Comments[0]
		Equal(t, "the reply and the list", []string{c.Text, listed.Text, listed.Author.Name}, []string{want, want, "<王>"})
	}
}

func TestAReplyQuotesTheFirst140Characters(t *testing.T) {
	s := newSite(t)
	parent := Must(s.Post(client.Draft{Thread: "story", Text: strings.Repeat("长", 141), Name: "小王"}))
	reply := Must(s.Post(client.Draft{Thread: "story", Text: "yes", Parent: parent.ID}))
	want := &client.Quote{Floor: 1, Name: "小王", Text: strings.Repeat("长", 140)}
	list := Must(s.List("story", "")).Comments
	Equal(t, "the quotations", []*client.Quote{reply.Quote, list[0].Quote, list[1].Quote}, []*client.Quote{want, want, nil})
	Equal(t, "parent and replies", []any{list[0].Parent, list[1].Replies}, []any{parent.ID, 1})
	Equal(t, "from another thread", refusal(s.Post(client.Draft{Thread: "other", Text: "yes", Parent: parent.ID})), "422 bad_parent")
}

func TestAGuestKeepsOneIdentity(t *testing.T) {
	s := newSite(t)
	first := Must(s.Post(client.Draft{Thread: "story", Text: "one", Name: "Owl"}))
	second := Must(s.As(first.Token).Post(client.Draft{Thread: "story", Text: "two"}))
	Equal(t, "the author", second.Author, first.Author)
	Equal(t, "kind, status and second token", []string{second.Author.Kind, second.Status, second.Token}, []string{"guest", "approved", ""})

	guest := Must(client.Call[struct{ ID, Token string }](s.Client, "POST", "/api/v1/guests", nil))
	third := Must(s.As(guest.Token).Post(client.Draft{Thread: "story", Text: "three", Name: "Lark"}))
	Equal(t, "a guest made beforehand", []any{third.Author.ID, third.Author.Name, guest.ID == first.Author.ID}, []any{guest.ID, "Lark", false})
	Equal(t, "the admin", Must(s.admin.Post(client.Draft{Thread: "story", Text: "four"})).Author.Kind, "staff")
}

func TestARetriedPostIsStoredOnce(t *testing.T) {
	s := newSite(t)
	draft := client.Draft{Thread: "story", Text: "once", Key: "0123456789abcdef"}
	replies := make([]client.Comment, 8)
	var clicks sync.WaitGroup
	for i := range replies {
		clicks.Go(func() { replies[i] = Must(s.Post(draft)) })
	}
	clicks.Wait()
	s.cutPower()
	replies = append(replies, Must(s.Post(draft)))
	s.stop()
	s.start()
	for _, reply := range append(replies, Must(s.Post(draft))) {
		Equal(t, "a retry's reply", reply, replies[0])
	}
	Equal(t, "the thread", s.texts("story"), []string{"once"})

	draft.Text = "twice"
	Equal(t, "another body", refusal(s.Post(draft)), "422 idempotency_key_reused")
	Equal(t, "another caller", Must(s.admin.Post(draft)).Floor, 2)
}

func TestAReadersTitleIsNotPublic(t *testing.T) {
	s := newSite(t)
	posted := Must(client.Call[client.Comment](s.Client, "POST", "/api/v1/comments",
		`{"thread":"story","text":"hi","title":"Cheap pills","url":"https://example.com/pills"}`))
	alone := Must(get(s.Client, posted.ID))
	Equal(t, "title and url", alone.Title+alone.URL, "")
}

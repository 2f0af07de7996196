package e2e_test

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

func theConsoleSaysWhatUnfinishedWorkWaitsFor(b tab) {
	const key = "https://news.example.com/2030/05/01/the-storm-closes-the-harbour-for-a-third-day"
	s := newNewsSite(b.T)
	lost := s.say(key, "one")
	Must(s.As(lost.Token).Post(client.Draft{Thread: "sound", Text: "two"}))
	slot, _, _ := strings.Cut(lost.ID, "-")
	move := func(from, to string) {
		OK(s.Stop())
		OK(os.Rename(from, to))
		s.startDaemon(s.dir)
	}
	index, away := filepath.Join(s.dir, "threads", slot[:2], slot[2:4], slot+".idx"), filepath.Join(b.TempDir(), "index")
	move(index, away)

	b.do(chromedp.EmulateViewport(320, 640))
	b.signIn(s.console(), s.admin().Token)
	b.open("bans")
	b.click("[data-key=add]")
	b.write("[name=target]", lost.Author.ID)
	b.click("[name=remove]")
	b.confirm()
	b.see(".notice.bad", "the removal is not finished: 1 removed so far. Waiting for damaged or missing threads: …")
	b.see(".banners", "Not finished: removing a ban's comments.")

	b.run("location.hash = %q", "#search?author="+lost.Author.ID)
	b.click("[data-key=erase]")
	b.confirm()
	b.see(".notice.bad", "The erasure is not finished: 1 erased so far.")
	b.see(".notice.bad", "the-harbour-for-a-third-day")
	b.see(".banners", "erasing an author")
	b.open("live")
	b.count(".jobs .row", 2)
	b.see(".jobs .row", key)
	b.until("document.documentElement.scrollWidth <= innerWidth")
	b.choose("[name=lang]", "zh-CN")
	b.see(".banners", "尚未完成：删除被封禁者的评论、抹除作者。")

	move(away, index)
	Eventually(b, "the erasure is finished", func() bool {
		return strings.Contains(string(Must(s.admin().Do("GET", "/api/v1/admin/audit", nil)).Body), "erase.done")
	})
	b.count(".banners p", 0)
}

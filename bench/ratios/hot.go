package main

import (
	"net/http"
	"time"

	"github.com/alecthomas/kong"

	"commentd/bench/internal/ledger"
	mixed "commentd/bench/internal/load"
	"commentd/bench/internal/scenario"
	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
)

// hotThread starts each baseline anew in each round, since posts change the size of the page that it must send.
func hotThread(b *bench) error {
	var hot scenario.HotRead
	if err := kong.ApplyDefaults(&hot); err != nil {
		return err
	}
	return b.inSession("hot", b.options(), hot.Plan(), func(s *scenario.Session) error {
		ours, posts := firstPage(s), b.background(s, mixed.Load{Stream: s.Posts(1), Rate: float64(hot.Posts)})
		baseline := func(start func() (*child.Process, string, error)) func() (float64, error) {
			return func() (float64, error) {
				server, base, err := start()
				if err != nil {
					return 0, err
				}
				defer server.Kill()
				return without(s.Daemon.Process, b.rate(&load{url: base + s.Ledger.Thread(0).Path, connections: readConnections}))()
			}
		}
		if _, err := s.Play(mixed.Phase{Length: time.Second, Loads: posts.loads}); err != nil { // so that the page is one of posts
			return err
		}
		rates, err := b.rounds(
			baseline(func() (*child.Process, string, error) { return b.serveBaseline("bare", ours.url) }),
			baseline(func() (*child.Process, string, error) {
				reply, err := client.Client{Base: ours.url}.Do(http.MethodGet, "", nil)
				if err != nil {
					return nil, "", err
				}
				return b.serveStatic(reply)
			}),
			b.rate(ours), posts.during(b.rate(ours)))
		if err != nil {
			return err
		}
		report("first page", rates[2], "nginx with a static file", rates[1], "a second")
		report("first page under 1,000 posts a second", rates[3], "bare fasthttp", rates[0], "a second")
		posts.report()
		return nil
	})
}

func moderationStorm(b *bench) error {
	var storm scenario.ModerationStorm
	if err := kong.ApplyDefaults(&storm); err != nil {
		return err
	}
	storm.Comments = max(b.scaled(storm.Comments), 10_000)
	return b.readersBeside("moderation-storm", storm.Plan(), storm.Work)
}

func preModeration(b *bench) error {
	var queue scenario.PreModeration
	if err := kong.ApplyDefaults(&queue); err != nil {
		return err
	}
	queue.Backlog = max(b.scaled(queue.Backlog), 100)
	return b.readersBeside("pre-moderation", queue.Plan(), queue.Work)
}

// readersBeside also measures the pages behind the first, which a change of status drops from the cache too.
func (b *bench) readersBeside(name string, plan ledger.Plan, work func(*scenario.Session) []mixed.Load) error {
	return b.inSession(name, b.options(), plan, func(s *scenario.Session) error {
		first, ten, moderators := firstPage(s), firstPage(s), b.background(s, work(s)...)
		ten.script, ten.args = "pages.lua", []string{"10"}
		rates, err := b.rounds(b.rate(first), moderators.during(b.rate(first)), b.rate(ten), moderators.during(b.rate(ten)))
		if err != nil {
			return err
		}
		report("first page in "+name, rates[1], "alone", rates[0], "a second")
		report("first ten pages in "+name, rates[3], "alone", rates[2], "a second")
		moderators.report()
		return nil
	})
}

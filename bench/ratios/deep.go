package main

import (
	"fmt"
	"path/filepath"

	mixed "commentd/bench/internal/load"
	"commentd/bench/internal/scenario"
	"commentd/internal/testutil/client"
)

// exactPages is the daemon's default: the pages at either end that are not the middle.
const exactPages = 100

func deepPages(b *bench) error {
	deep, opts := scenario.DeepPage{Comments: max(b.scaled(10_000_000), 10_000)}, b.options()
	if b.Keep != "" {
		opts.Dir, opts.Keep = b.Keep, filepath.Join(b.Keep, fmt.Sprintf("deep-%d-of-%d-texts", deep.Comments, len(b.texts)))
	}
	return b.inSession("deep", opts, deep.Plan(), func(s *scenario.Session) error {
		page, err := client.Client{Base: s.Daemon.URL}.List(s.Ledger.Thread(0).Key, "")
		if err != nil {
			return err
		}
		middle := func(more string, prepare func() error) func() (float64, error) {
			return func() (float64, error) {
				if err := prepare(); err != nil {
					return 0, err
				}
				l := firstPage(s) // a restart changes the address
				l.url, l.script, l.args = l.url+more, "pages.lua", []string{fmt.Sprint(page.Pages - exactPages), fmt.Sprint(exactPages + 1)}
				return b.rate(l)()
			}
		}
		if err := s.Daemon.Warm(); err != nil {
			return err
		}
		// wrk does not read the answers, so the generator checks some first.
		checked := []mixed.Load{{Stream: s.MiddlePages(false), Clients: 8}, {Stream: s.MiddlePages(true), Clients: 8}}
		if _, err := s.Play(mixed.Phase{Length: b.Duration, Loads: checked}); err != nil {
			return err
		}
		asItIs := func() error { return nil }
		warm, err := b.rounds(b.rate(firstPage(s)), middle("", asItIs), middle("&exact=1", asItIs))
		if err != nil {
			return err
		}
		report(fmt.Sprintf("middle pages of %d comments", deep.Comments), warm[1], "first page", warm[0], "a second")
		report("the same with exact=1", warm[2], "first page", warm[0], "a second")
		cold, err := b.rounds(middle("", s.RestartCold), middle("&exact=1", s.RestartCold))
		if err != nil {
			return err
		}
		report(fmt.Sprintf("middle pages in the first %s with cold files", b.Duration), cold[0], "first page", warm[0], "a second")
		report("the same with exact=1", cold[1], "first page", warm[0], "a second")
		return nil
	})
}

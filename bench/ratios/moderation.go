package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
	"commentd/internal/writer"
)

const findPath = "/api/v1/admin/comments?"

func wordLists(b *bench) error {
	var daemons [2]*child.Process
	var loads [2]*load
	for i, words := range [][]string{{}, b.listedWords()} {
		daemon, reader, err := b.serve(b.path(fmt.Sprint("words-", i)))
		if err != nil {
			return err
		}
		defer daemon.Kill()
		if _, err := client.Call[any](reader.As(adminToken), http.MethodPut, "/api/v1/admin/words", object{"review": words}); err != nil {
			return err
		}
		daemons[i] = daemon
		if loads[i], err = b.postLoad(reader); err != nil {
			return err
		}
	}
	rates, err := b.rounds(without(daemons[1], b.rate(loads[0])), without(daemons[0], b.rate(loads[1])))
	if err == nil {
		report("posts with 100,000 listed words", rates[1], "with none", rates[0], "a second")
	}
	return err
}

// listedWords start as the comments' own words do, so that the matcher has to follow them, and end otherwise.
func (b *bench) listedWords() (words []string) {
	rng, all, seen := rand.New(rand.NewPCG(3, 3)), []rune(strings.Join(b.texts, "")), map[string]bool{}
	for len(words) < writer.MaxWords {
		start := rng.IntN(len(all) - 4)
		word := string(all[start:start+1+rng.IntN(3)]) + string([]rune{'一' + rng.Int32N(3000), '一' + rng.Int32N(3000)})
		if !seen[word] {
			seen[word], words = true, append(words, word)
		}
	}
	return words
}

type found struct {
	Comments       []client.Comment
	Next           string
	Total, Scanned int
}

func desk(b *bench) error {
	var measurements []func() (float64, error)
	for _, count := range []int{largeSize / 10, largeSize} {
		daemon, reader, err := b.serveSeeded(fmt.Sprint("desk-", count), count, overThreads(1000), func(i int, line object) {
			line["author_id"], line["status"] = i%(count/100), "approved"
			if i%1001%10 == 0 {
				line["status"] = "pending"
			}
		})
		if err != nil {
			return err
		}
		defer daemon.Kill()
		moderator := reader.As(adminToken)
		queue, err := client.Call[found](moderator, http.MethodGet, findPath+"status=pending", nil)
		if err != nil {
			return err
		} else if queue.Total < count/10 {
			return fmt.Errorf("only %d of %d comments are pending", queue.Total, count)
		}
		for _, query := range []string{"status=pending", "author=" + queue.Comments[0].Author.ID} {
			if page, err := client.Call[found](moderator, http.MethodGet, findPath+query, nil); err != nil || len(page.Comments) != 20 {
				return fmt.Errorf("%s gave %d comments: %w", query, len(page.Comments), err)
			}
			measurements = append(measurements, microsecondsEach(b.rate(&load{url: reader.Base + findPath + query, connections: 1, token: adminToken})))
		}
		measurements = append(measurements, func() (float64, error) { return b.searchRate(moderator) })
	}
	results, err := b.rounds(measurements...)
	if err != nil {
		return err
	}
	report("a queue page with 100,000 pending of 1,000,000", results[3], "with a tenth", results[0], "µs")
	report("an author's history among 1,000,000", results[4], "among a tenth", results[1], "µs")
	report("comments searched among 1,000,000", results[5], "among a tenth", results[2], "a second")
	return nil
}

func microsecondsEach(rate func() (float64, error)) func() (float64, error) {
	return func() (float64, error) {
		perSecond, err := rate()
		return 1e6 / perSecond, err
	}
}

// searchRate looks for a word that is nowhere.
func (b *bench) searchRate(moderator client.Client) (float64, error) {
	scanned, cursor, begun := 0, "", time.Now()
	for time.Since(begun) < b.Duration {
		page, err := client.Call[found](moderator, http.MethodGet, findPath+"q=龘靐&cursor="+cursor, nil)
		if err != nil {
			return 0, err
		}
		scanned, cursor = scanned+page.Scanned, page.Next
	}
	return float64(scanned) / time.Since(begun).Seconds(), nil
}

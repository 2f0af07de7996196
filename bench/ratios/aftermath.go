package main

import (
	"fmt"
	"time"

	"commentd/internal/testutil/client"
)

const (
	// floodLength is in rounds.
	floodLength = 15
	maxFloods   = 5
	// lull is long enough for the writer not to be crowded any more.
	lull = time.Second
)

// aftermath measures while the views are doing the work that a flood of posts made them put off.
func aftermath(b *bench) error {
	var rates [5]series // as in aroundFloods
	for round := range min(b.Runs, maxFloods) {
		measured, err := b.aroundFloods(b.path(fmt.Sprint("aftermath-", round)))
		if err != nil {
			return err
		}
		for i := range rates {
			rates[i] = append(rates[i], measured[i]...)
		}
	}
	report("first page after a flood of posts", rates[2], "before it", rates[0], "a second")
	report("posts after a flood", rates[4], "in it", rates[3], "a second")
	return nil
}

// aroundFloods is one round. It needs a new daemon, since the compactions of the last would slow the baseline.
func (b *bench) aroundFloods(data string) ([]series, error) {
	daemon, reader, err := b.serve(data)
	if err != nil {
		return nil, err
	}
	defer daemon.Kill()
	posts, err := b.postLoad(reader)
	if err != nil {
		return nil, err
	}
	once, long := *b, *b
	once.Runs, long.Duration = 1, floodLength*b.Duration
	flood, firstPage := long.rate(posts), b.rate(&load{url: reader.Base + client.ListPath(largeThread, ""), connections: readConnections})
	return once.rounds(firstPage, flood, afterLull(firstPage), flood, afterLull(b.rate(posts)))
}

func afterLull(measure func() (float64, error)) func() (float64, error) {
	return func() (float64, error) {
		time.Sleep(lull)
		return measure()
	}
}

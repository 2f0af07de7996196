package main

import (
	"errors"
	"fmt"
	"os"
	"time"
)

// These measure what must not grow with the amount of data.

// moving compares a site with one that has ten times its threads and comments. A thread's comments
// are scattered through the file.
func moving(b *bench) error {
	const threadSize, maxRounds = 1000, 3 // a round takes half a minute
	works := []string{"import", "export", "back up"}
	var millis, memory [3][2]series
	for range min(b.Runs, maxRounds) {
		for size, count := range []int{largeSize / 10, largeSize} {
			costs, err := b.moveInAndOut(count, overThreads(count/threadSize))
			if err != nil {
				return err
			}
			for work, c := range costs {
				millis[work][size] = append(millis[work][size], c.millis)
				memory[work][size] = append(memory[work][size], c.mebibytes)
			}
		}
	}
	for i, work := range works {
		report("time to "+work+" 1,000,000 comments", millis[i][1], "100,000", millis[i][0], "ms")
		report("peak memory to "+work+" 1,000,000 comments", memory[i][1], "100,000", memory[i][0], "MiB")
	}
	return nil
}

func (b *bench) moveInAndOut(count int, threadOf func(int) string) (costs [3]cost, err error) {
	data := b.path("moving")
	costs[0], err = b.importComments(data, count, threadOf, func(i int, line object) { line["time"] = 1_700_000_000 + i })
	if err == nil {
		costs[1], err = b.costOf("export", "--data", data)
	}
	if err == nil {
		costs[2], err = b.costOf("backup", "--data", data, "-")
	}
	return costs, errors.Join(err, os.RemoveAll(data))
}

func startUp(b *bench) error {
	var starts []func() (float64, error)
	for _, threads := range []int{1000, 100_000} {
		data := b.path(fmt.Sprint("threads-", threads))
		if _, err := b.importComments(data, threads, func(i int) string { return fmt.Sprint("story/", i) }); err != nil {
			return err
		}
		starts = append(starts, func() (float64, error) {
			begun := time.Now()
			daemon, reader, err := b.serve(data)
			if err != nil {
				return 0, err
			}
			defer daemon.Kill()
			_, err = reader.List("story/0", "")
			return time.Since(begun).Seconds() * 1000, err
		})
	}
	times, err := b.rounds(starts...)
	if err == nil {
		report("start to first page with 100,000 threads", times[1], "1,000", times[0], "ms")
	}
	return err
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// These measure what must not grow with the amount of data.

// moving compares a site with one that has ten times its threads and comments. A thread's comments
// are scattered through the file.
func moving(b *bench) error {
	const threadSize, maxImports = 1000, 3 // a round of imports takes half a minute
	data := func(count int) string { return filepath.Join(b.path("moving"), fmt.Sprint(count)) }
	err := tenfold("import", min(b.Runs, maxImports), func(count int) (cost, error) {
		if err := os.RemoveAll(data(count)); err != nil {
			return cost{}, err
		}
		return b.importComments(data(count), count, overThreads(count/threadSize), func(i int, line object) { line["time"] = 1_700_000_000 + i })
	})
	if err == nil {
		err = tenfold("export", b.Runs, func(count int) (cost, error) { return b.costOf("export", "--data", data(count)) })
	}
	if err == nil {
		err = tenfold("back up", b.Runs, func(count int) (cost, error) { return b.costOf("backup", "--data", data(count), "-") })
	}
	return errors.Join(err, os.RemoveAll(b.path("moving")))
}

// tenfold reports the cost of some work on 1,000,000 comments beside that on 100,000.
func tenfold(work string, rounds int, measure func(count int) (cost, error)) error {
	var millis, memory [2]series
	for range rounds {
		for i, count := range []int{largeSize / 10, largeSize} {
			c, err := measure(count)
			if err != nil {
				return err
			}
			millis[i], memory[i] = append(millis[i], c.millis), append(memory[i], c.mebibytes)
		}
	}
	report("time to "+work+" 1,000,000 comments", millis[1], "100,000", millis[0], "ms")
	report("peak memory to "+work+" 1,000,000 comments", memory[1], "100,000", memory[0], "MiB")
	return nil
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

package main

import (
	"fmt"
	"os"
	"time"
)

// These measure what must not grow with the amount of data.

func importMemory(b *bench) error {
	base, err := b.importComments(b.path("large"), largeSize, inLargeThread)
	if err != nil {
		return err
	}
	more, err := b.importComments(b.path("larger"), 3*largeSize, inLargeThread)
	if err != nil {
		return err
	}
	report("peak memory to import 3,000,000 comments", series{more}, "1,000,000", series{base}, "MiB")
	return os.RemoveAll(b.path("larger"))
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

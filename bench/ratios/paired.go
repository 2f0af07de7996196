package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
)

// pairedThreads is so many that most first pages must open their thread.
const pairedThreads = 100_000

// build is one side of a paired run.
type build struct {
	bench
	data   string
	daemon *child.Process
	reader client.Client
}

// paired measures this build beside an earlier one. For reads, both start from one directory that the earlier has written.
func paired(b *bench) error {
	if b.Against == "" {
		fmt.Println("paired is left out: it needs --against")
		return nil
	}
	theirs, ours := &build{bench: *b, data: b.path("theirs")}, &build{bench: *b, data: b.path("ours")}
	theirs.Bin = b.Against
	rates, err := b.rounds(theirs.postRate, ours.postRate)
	if err != nil {
		return err
	}
	report("durable posts", rates[1], "the other build", rates[0], "a second")
	if _, err := theirs.importComments(theirs.data, 5*pairedThreads, overThreads(pairedThreads)); err != nil {
		return err
	}
	if err := os.CopyFS(ours.data, os.DirFS(theirs.data)); err != nil {
		return err
	}
	first, err := ours.costOf("export", "--data", ours.data, "--thread", "story/0")
	if err != nil {
		return err
	}
	fmt.Printf("%20sfirst opening of %d threads, with any migration: %.0f ms and %.0f MiB\n", "", pairedThreads, first.millis, first.mebibytes)
	for _, side := range []*build{theirs, ours} {
		if output, err := b.onCore(0, filepath.Join(side.Bin, "commentd"), "reindex", "--data", side.data).CombinedOutput(); err != nil {
			return fmt.Errorf("reindex: %w\n%s", err, output)
		}
	}
	times, err := b.warmRounds(theirs.timeToStart, ours.timeToStart)
	if err != nil {
		return err
	}
	report("start to first page", times[1], "the other build", times[0], "ms")
	return compareReads(theirs, ours)
}

func (side *build) timeToStart() (float64, error) {
	begun := time.Now()
	daemon, reader, err := side.serve(side.data)
	if err != nil {
		return 0, err
	}
	_, err = reader.List("story/0", "")
	return time.Since(begun).Seconds() * 1000, cmp.Or(err, daemon.Stop())
}

func compareReads(theirs, ours *build) (err error) {
	for _, side := range []*build{theirs, ours} {
		if side.daemon, side.reader, err = side.serve(side.data); err != nil {
			return err
		}
		defer side.daemon.Kill()
	}
	for _, work := range []struct {
		name, thread, script string
	}{{"first page", "story/0", ""}, {fmt.Sprintf("first pages of %d threads", pairedThreads), "story/", "threads.lua"}} {
		rate := func(side, other *build) func() (float64, error) {
			url := side.reader.Base + client.ListPath(work.thread, "")
			return without(other.daemon, side.rate(&load{url: url, connections: readConnections, script: work.script, args: []string{fmt.Sprint(pairedThreads)}}))
		}
		rates, err := ours.warmRounds(rate(theirs, ours), rate(ours, theirs))
		if err != nil {
			return err
		}
		report(work.name, rates[1], "the other build", rates[0], "a second")
	}
	return nil
}

// postRate takes a new store each time, so that what one round has put off does not fall on the next.
func (side *build) postRate() (rate float64, err error) {
	data := side.data + "-posts"
	daemon, reader, err := side.serve(data)
	if err != nil {
		return 0, err
	}
	defer func() { daemon.Kill(); err = cmp.Or(err, os.RemoveAll(data)) }()
	posts, err := side.postLoad(reader)
	if err != nil {
		return 0, err
	}
	syscall.Sync()
	return side.rate(posts)()
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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

// paired measures this build beside an earlier one. Both start from one directory that the earlier has written.
func paired(b *bench) error {
	if b.Against == "" {
		fmt.Println("paired is left out: it needs --against")
		return nil
	}
	theirs, ours := &build{bench: *b, data: b.path("theirs")}, &build{bench: *b, data: b.path("ours")}
	theirs.Bin = b.Against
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
	return compareRates(theirs, ours)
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

func compareRates(theirs, ours *build) (err error) {
	for _, side := range []*build{theirs, ours} {
		if side.daemon, side.reader, err = side.serve(side.data); err != nil {
			return err
		}
		defer side.daemon.Kill()
	}
	for _, work := range []struct {
		name string
		load func(*build) (*load, error)
	}{
		{"first page", func(side *build) (*load, error) {
			return &load{url: side.reader.Base + client.ListPath("story/0", ""), connections: readConnections}, nil
		}},
		{fmt.Sprintf("first pages of %d threads", pairedThreads), func(side *build) (*load, error) {
			url := side.reader.Base + client.ListPath("story/", "")
			return &load{url: url, connections: readConnections, script: "threads.lua", args: []string{fmt.Sprint(pairedThreads)}}, nil
		}},
		{"durable posts", func(side *build) (*load, error) { return side.postLoad(side.reader) }},
	} {
		var measurements []func() (float64, error)
		for _, sides := range [][2]*build{{theirs, ours}, {ours, theirs}} {
			l, err := work.load(sides[0])
			if err != nil {
				return err
			}
			measurements = append(measurements, without(sides[1].daemon, sides[0].rate(l)))
		}
		rates, err := ours.warmRounds(measurements...)
		if err != nil {
			return err
		}
		report(work.name, rates[1], "the other build", rates[0], "a second")
	}
	return nil
}

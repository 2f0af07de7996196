package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
)

const (
	largeThread = "large"
	largeSize   = 1_000_000
	adminToken  = "for the benchmark"
)

type object = map[string]any

// importComments spreads comments over threads, with a tenth removed and a tenth replies.
func (b *bench) importComments(data string, count int, threadOf func(i int) string, amend ...func(i int, line object)) (cost, error) {
	file, err := os.Create(b.path("comments.jsonl"))
	if err != nil {
		return cost{}, err
	}
	buffered, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(2, 2))
	for i := 0; i < count && err == nil; i++ {
		line := object{"thread": threadOf(i), "id": i + 1, "name": fmt.Sprint("网友", rng.IntN(1e5)), "text": b.texts[i%len(b.texts)]}
		if rng.IntN(10) == 0 {
			line["status"] = "deleted"
		}
		if parent := i - 1 - rng.IntN(50); rng.IntN(10) == 0 && parent >= 0 && threadOf(parent) == threadOf(i) {
			line["parent"] = parent + 1
		}
		for _, amend := range amend {
			amend(i, line)
		}
		err = json.NewEncoder(buffered).Encode(line)
	}
	if err = errors.Join(err, buffered.Flush(), file.Close()); err != nil {
		return cost{}, err
	}
	return b.costOf("import", "--data", data, file.Name())
}

func inLargeThread(int) string { return largeThread }

// serveSeeded serves comments that came a second apart, once the views have seen them all.
func (b *bench) serveSeeded(name string, count int, threadOf func(int) string, amend ...func(int, object)) (*child.Process, client.Client, error) {
	dir := filepath.Join(cmp.Or(b.Keep, b.dir), "seeded-"+name)
	if _, err := os.Stat(dir); err != nil {
		amend = append(amend, func(i int, line object) { line["time"] = time.Date(2024, 5, 1, 0, 0, i, 0, time.UTC) })
		if _, err := b.importComments(dir, count, threadOf, amend...); err != nil {
			return nil, client.Client{}, err
		}
		if output, err := b.onCore(0, filepath.Join(b.Bin, "commentd"), "reindex", "--data", dir).CombinedOutput(); err != nil {
			return nil, client.Client{}, fmt.Errorf("reindex: %w\n%s", err, output)
		}
	}
	return b.serve(dir)
}

func (b *bench) serveLarge() (*child.Process, client.Client, error) {
	return b.serveSeeded("thread", largeSize, inLargeThread)
}

func overThreads(threads int) func(int) string {
	return func(i int) string { return fmt.Sprint("story/", i%threads) }
}

// serve starts commentd on core 0.
func (b *bench) serve(data string, flags ...string) (*child.Process, client.Client, error) {
	cmd := b.onCore(0, filepath.Join(b.Bin, "commentd"), "serve", "--data", data, "--listen", "127.0.0.1:0", "--no-rate-limits")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Env = append(os.Environ(), "COMMENTD_ADMIN_TOKEN="+adminToken, "COMMENTD_SITE_SECRET="+adminToken)
	process, base, err := child.Serve(cmd)
	return process, client.Client{Base: base}, err
}

// serveBaseline starts one of this program's hidden commands on core 0.
func (b *bench) serveBaseline(args ...string) (*child.Process, string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	return child.Serve(b.onCore(0, self, args...))
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"commentd/bench/internal/daemon"
	"commentd/internal/testutil/client"
)

// poster is a daemon that wrk posts to, spread evenly over some threads.
type poster struct {
	name    string
	threads []string
	disk    daemon.SlowDisk
	*daemon.Daemon
	*load
}

// spreadPosts has a daemon for each case, so that what one leaves to do later does not fall on another.
func spreadPosts(b *bench) error {
	many := make([]string, b.scaled(10_000))
	for i := range many {
		many[i] = fmt.Sprint("story/", i)
	}
	posters := []*poster{
		{name: "to one thread", threads: many[:1]},
		{name: fmt.Sprintf("over %d threads", len(many)), threads: many},
		{name: "with each sync slowed by 5 ms", threads: many[:1], disk: daemon.SlowDisk{Sync: 5 * time.Millisecond}},
	}
	for i, p := range posters {
		p.Daemon = &daemon.Daemon{Programs: b.options().Programs, Data: b.path(fmt.Sprint("spread-", i)), AdminToken: adminToken}
		defer p.Kill()
		if err := b.startPoster(p); err != nil {
			return err
		}
	}
	var measurements []func() (float64, error)
	for _, p := range posters {
		measure := b.rate(p.load)
		for _, other := range posters {
			if other != p {
				measure = without(other.Process, measure)
			}
		}
		measurements = append(measurements, measure)
	}
	rates, err := b.rounds(measurements...)
	if err != nil {
		return err
	}
	for i, p := range posters {
		if err := p.recount(); err != nil {
			return err
		} else if p.Kill(); i > 0 {
			report("durable posts "+p.name, rates[i], posters[0].name, rates[0], "a second")
		}
		reportMemory("posts "+p.name, p.PeakMiB())
	}
	return nil
}

// startPoster numbers the texts, or a corpus that repeats itself would have some held as pasted across threads.
func (b *bench) startPoster(p *poster) error {
	if err := p.Start(b.ctx, p.disk); err != nil {
		return err
	}
	guest, err := client.Client{Base: p.URL}.Guest()
	if err != nil {
		return err
	}
	var bodies bytes.Buffer
	for i := range (len(b.texts)/len(p.threads) + 1) * len(p.threads) {
		draft := client.Draft{Thread: p.threads[i%len(p.threads)], Text: fmt.Sprint(i, " ", b.texts[i%len(b.texts)]), Name: fmt.Sprint("网友", i)}
		if err := json.NewEncoder(&bodies).Encode(draft); err != nil {
			return err
		}
	}
	p.load = &load{url: p.URL + "/api/v1/comments", connections: postConnections, script: "post.lua", args: []string{p.Data + ".bodies", guest.Token}}
	return os.WriteFile(p.Data+".bodies", bodies.Bytes(), 0o600)
}

// recount fails if the threads have fewer comments than were acknowledged.
func (p *poster) recount() error {
	total := 0
	for threads := range slices.Chunk(p.threads, 100) {
		reply, err := client.Call[struct{ Counts map[string]int }](client.Client{Base: p.URL}, http.MethodPost, "/api/v1/counts", object{"threads": threads})
		if err != nil {
			return err
		}
		for _, count := range reply.Counts {
			total += count
		}
	}
	if total < p.answered {
		return fmt.Errorf("%d posts %s were acknowledged, and %d are there", p.answered, p.name, total)
	}
	return nil
}

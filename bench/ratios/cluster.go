package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
	"commentd/internal/testutil/natsserver"
)

// clusters compares a cluster with a single node. All its servers and nodes share core 0, as the single node has it alone.
func clusters(b *bench) error {
	if err := b.compareCluster(1); err != nil {
		return err
	}
	return b.compareCluster(3)
}

// compareCluster runs as many nodes as NATS servers, and sends the load to the first.
func (b *bench) compareCluster(size int) (err error) {
	name := fmt.Sprint("cluster-", size)
	if err := os.Mkdir(b.path(name), 0o700); err != nil {
		return err
	}
	var processes []*child.Process
	defer func() {
		for _, p := range processes {
			p.Kill()
		}
	}()
	servers, err := natsserver.Create(b.path(name), size, "", "taskset", "-c", "0")
	if err != nil {
		return err
	}
	for _, server := range servers {
		if err := server.Start(); err != nil {
			return err
		}
		processes = append(processes, server.Process)
	}
	var members []client.Client
	for i, server := range servers {
		process, member, err := b.serve(b.path(fmt.Sprint(name, "/node-", i)), "--cluster", server.URL(), "--node", fmt.Sprint("node-", i))
		if err != nil {
			return err
		}
		processes, members = append(processes, process), append(members, member)
	}
	single, alone, err := b.serve(b.path(name + "/single"))
	if err != nil {
		return err
	}
	defer single.Kill()

	clustered, clusteredErr := b.postLoad(members[0])
	baseline, baselineErr := b.postLoad(alone)
	if err := errors.Join(clusteredErr, baselineErr); err != nil {
		return err
	}
	// Each side's nodes are paused for the other's turn, since their views have a backlog to work off.
	withoutMembers := b.rate(baseline)
	for _, process := range processes[len(servers):] {
		withoutMembers = without(process, withoutMembers)
	}
	posts, err := b.rounds(withoutMembers, without(single, func() (float64, error) {
		if err := b.awaitMetric("commentd_cluster_ready 1", members...); err != nil {
			return 0, err
		}
		return b.rate(clustered)()
	}))
	if err != nil {
		return err
	}
	if err := b.awaitMetric("commentd_cluster_ready 1", members...); err != nil {
		return err
	}
	for _, member := range members {
		// Its own post is answered only once it has applied all before.
		if last, err := member.Post(client.Draft{Thread: largeThread, Text: "the last"}); err != nil {
			return err
		} else if last.Floor <= clustered.answered {
			return fmt.Errorf("%d posts were acknowledged, and a node has %d", clustered.answered, last.Floor-1)
		}
	}
	what := fmt.Sprintf("nodes and NATS servers: %d of each; ", size)
	report(what+"posts", posts[1], "a single node", posts[0], "a second")

	if err := b.awaitMetric("commentd_views_lag_commands 0", append(members, alone)...); err != nil {
		return err
	}
	path := client.ListPath(largeThread, "")
	reads, err := b.rounds(b.rate(&load{url: alone.Base + path, connections: readConnections}), b.rate(&load{url: members[0].Base + path, connections: readConnections}))
	if err == nil {
		report(what+"first page", reads[1], "a single node", reads[0], "a second")
	}
	return err
}

// awaitMetric waits until each daemon's metrics have had a line for a second, longer than a node takes to notice that it was paused.
func (b *bench) awaitMetric(line string, daemons ...client.Client) error {
	for began, missed := time.Now(), time.Now(); time.Since(missed) < time.Second; time.Sleep(100 * time.Millisecond) {
		for _, daemon := range daemons {
			reply, err := daemon.As(adminToken).Do(http.MethodGet, "/metrics", nil)
			if err != nil {
				return err
			} else if !bytes.Contains(reply.Body, []byte("\n"+line+"\n")) {
				missed = time.Now()
			}
		}
		if missed.Sub(began) > 2*time.Minute {
			return fmt.Errorf("a daemon's metrics never had %q", line)
		}
	}
	return nil
}

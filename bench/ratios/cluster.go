package main

import (
	"errors"
	"fmt"
	"os"

	"commentd/internal/child"
	"commentd/internal/client"
	"commentd/internal/natsserver"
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
	// The single node is paused for the cluster's turn. A paused cluster would lose its leader, so it idles through the other.
	posts, err := b.rounds(b.rate(baseline), without(single, b.rate(clustered)))
	if err != nil {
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

	path := client.ListPath(largeThread, "")
	reads, err := b.rounds(b.rate(&load{url: alone.Base + path, connections: readConnections}), b.rate(&load{url: members[0].Base + path, connections: readConnections}))
	if err == nil {
		report(what+"first page", reads[1], "a single node", reads[0], "a second")
	}
	return err
}

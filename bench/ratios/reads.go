package main

import (
	"fmt"

	"commentd/internal/client"
)

const readConnections = 64

func reads(b *bench) error {
	data, err := b.largeStore()
	if err != nil {
		return err
	}
	daemon, reader, err := b.serve(data)
	if err != nil {
		return err
	}
	defer daemon.Kill()
	page, err := reader.List(largeThread, "")
	if err != nil {
		return err
	} else if page.Total < largeSize*85/100 {
		return fmt.Errorf("the large thread lists only %d comments", page.Total)
	}
	path := client.ListPath(largeThread, "")
	bare, bareBase, err := b.serveBaseline("bare", reader.Base+path)
	if err != nil {
		return err
	}
	defer bare.Kill()

	pages := []string{fmt.Sprint(page.Pages)}
	rates, err := b.rounds(
		b.rate(&load{url: bareBase + path, connections: readConnections}),
		b.rate(&load{url: reader.Base + path, connections: readConnections}),
		b.rate(&load{url: reader.Base + path, connections: readConnections, script: "pages.lua", args: pages}),
		b.rate(&load{url: reader.Base + path + "&exact=1", connections: readConnections, script: "pages.lua", args: pages}),
	)
	if err != nil {
		return err
	}
	report("first page", rates[1], "bare fasthttp", rates[0], "a second")
	report("random pages of 1,000,000 comments", rates[2], "first page", rates[1], "a second")
	report("the same with exact=1", rates[3], "first page", rates[1], "a second")
	return nil
}

package main

import (
	"fmt"
	"net/http"

	"commentd/internal/testutil/client"
)

const readConnections = 64

func reads(b *bench) error {
	daemon, reader, err := b.serveLarge()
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
	rates, err := b.warmRounds(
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

func boards(b *bench) error {
	one, threadReader, err := b.serveLarge()
	if err != nil {
		return err
	}
	defer one.Kill()
	many, boardReader, err := b.serveSeeded("board", largeSize, overThreads(1000), func(_ int, line object) { line["topics"] = []string{"storm"} })
	if err != nil {
		return err
	}
	defer many.Kill()

	var measurements []func() (float64, error)
	for _, list := range []string{threadReader.Base + client.ListPath(largeThread, ""), boardReader.Base + "/api/v1/comments?topic=storm"} {
		page, err := client.Call[client.Page](client.Client{Base: list}, http.MethodGet, "", nil)
		if err != nil {
			return err
		} else if page.Total < largeSize*85/100 {
			return fmt.Errorf("%s lists only %d comments", list, page.Total)
		}
		measurements = append(measurements, b.rate(&load{url: list, connections: readConnections}),
			b.rate(&load{url: list, connections: readConnections, script: "pages.lua", args: []string{fmt.Sprint(page.Pages)}}))
	}
	rates, err := b.warmRounds(measurements...)
	if err != nil {
		return err
	}
	report("first page of a board of 1,000 threads", rates[2], "of one thread", rates[0], "a second")
	report("random pages of that board", rates[3], "of one thread", rates[1], "a second")
	return nil
}

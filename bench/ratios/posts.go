package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
	"commentd/internal/testutil/sqlserver"
)

const postConnections = 256

func posts(b *bench) error {
	daemon, reader, err := b.serve(b.path("posts"))
	if err != nil {
		return err
	}
	defer daemon.Kill()
	database, err := b.startMariaDB("posts-sql")
	if err != nil {
		return err
	}
	defer database.Kill()
	table, tableBase, err := b.serveBaseline("table", database.DSN("root", "plain"))
	if err != nil {
		return err
	}
	defer table.Kill()

	ours, err := b.postLoad(reader)
	if err != nil {
		return err
	}
	theirs := *ours
	theirs.url = tableBase
	rates, err := b.rounds(without(daemon, b.rate(&theirs)), without(database.Process, b.rate(ours)))
	if err != nil {
		return err
	}
	if page, err := reader.List(largeThread, ""); err != nil {
		return err
	} else if page.Total < ours.answered {
		return fmt.Errorf("%d posts were acknowledged, and the thread has %d", ours.answered, page.Total)
	}
	report("durable posts", rates[1], "MariaDB's single-row inserts", rates[0], "a second")
	return nil
}

// without keeps the other server, and what it has left for the disk to write, out of a measurement.
func without(other *child.Process, measure func() (float64, error)) func() (float64, error) {
	return func() (value float64, err error) {
		pauseErr := other.Paused(func() {
			syscall.Sync()
			value, err = measure()
		})
		return value, errors.Join(err, pauseErr)
	}
}

// postLoad posts to a thread whose first page is cached, as that of a busy thread is.
func (b *bench) postLoad(reader client.Client) (*load, error) {
	first, err := reader.Post(client.Draft{Thread: largeThread, Text: b.texts[0]})
	if err != nil {
		return nil, err
	}
	if _, err := reader.Do(http.MethodGet, client.ListPath(largeThread, ""), nil); err != nil {
		return nil, err
	}
	var bodies bytes.Buffer
	for i, text := range b.texts {
		if err := json.NewEncoder(&bodies).Encode(client.Draft{Thread: largeThread, Text: text, Name: fmt.Sprint("网友", i)}); err != nil {
			return nil, err
		}
	}
	l := &load{url: reader.Base + "/api/v1/comments", connections: postConnections, script: "post.lua", args: []string{b.path("bodies"), first.Token}}
	return l, os.WriteFile(b.path("bodies"), bodies.Bytes(), 0o600)
}

// startMariaDB starts a server on core 0 that syncs each commit, and creates the plain table.
func (b *bench) startMariaDB(name string) (*sqlserver.Server, error) {
	if err := os.Mkdir(b.path(name), 0o700); err != nil {
		return nil, err
	}
	server, err := sqlserver.Create(sqlserver.MariaDB, b.path(name), []string{"taskset", "-c", "0"},
		"--innodb-flush-log-at-trx-commit=1", "--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G", "--max-connections=300")
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, err
	}
	if err := server.Exec(tableSchema); err != nil {
		server.Kill()
		return nil, err
	}
	return server, nil
}

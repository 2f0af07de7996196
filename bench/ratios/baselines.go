package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"

	"commentd/internal/testutil/client"
)

// bareCommand is the ceiling: fasthttp answering every request with one reply from memory.
type bareCommand struct {
	URL string `arg:"" help:"Where to get the reply, once."`
}

func (c *bareCommand) Run(ctx context.Context) error {
	reply, err := client.Client{Base: c.URL}.Do(http.MethodGet, "", nil)
	if err != nil {
		return err
	}
	var headers [][2][]byte
	for name, values := range reply.Header {
		if name != "Date" && name != "Content-Length" {
			headers = append(headers, [2][]byte{[]byte(name), []byte(values[0])})
		}
	}
	return serve(ctx, func(request *fasthttp.RequestCtx) {
		for _, header := range headers {
			request.Response.Header.SetCanonical(header[0], header[1])
		}
		request.Response.SetBodyRaw(reply.Body)
	})
}

// tableSchema is the usual way to keep comments, and starts with a million of them.
const tableSchema = `
CREATE DATABASE plain CHARACTER SET utf8mb4;
USE plain;
CREATE TABLE comments (
	id BIGINT AUTO_INCREMENT PRIMARY KEY, thread VARCHAR(190) NOT NULL, status TINYINT NOT NULL DEFAULT 1,
	name VARCHAR(50) NOT NULL, text TEXT NOT NULL, created_at DATETIME(6) NOT NULL DEFAULT NOW(6), KEY (thread, status, id));
INSERT INTO comments (thread, name, text) SELECT 'large', seq, REPEAT('评', 41) FROM seq_1_to_1000000`

// tableCommand takes each post with one durable INSERT.
type tableCommand struct {
	DSN string `arg:""`
}

func (c *tableCommand) Run(ctx context.Context) error {
	db, err := sql.Open("mysql", c.DSN)
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(postConnections)
	db.SetMaxIdleConns(postConnections)
	var opened []*sql.Conn // one by one, since the server's socket refuses a crowd
	for range postConnections {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		opened = append(opened, conn)
	}
	for _, conn := range opened {
		_ = conn.Close() // which only gives it back
	}
	insert, err := db.Prepare("INSERT INTO comments (thread, name, text) VALUES (?, ?, ?)")
	if err != nil {
		return err
	}
	return serve(ctx, func(request *fasthttp.RequestCtx) {
		var draft client.Draft
		err := json.Unmarshal(request.PostBody(), &draft)
		if err == nil {
			_, err = insert.Exec(draft.Thread, draft.Name, draft.Text)
		}
		if request.SetStatusCode(http.StatusCreated); err != nil {
			request.Error(err.Error(), http.StatusInternalServerError)
		}
	})
}

// serve has commentd's write buffer, without which a page would cost the baseline two system calls.
func serve(ctx context.Context, handler fasthttp.RequestHandler) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &fasthttp.Server{Handler: handler, NoDefaultServerHeader: true, WriteBufferSize: 16 << 10}
	context.AfterFunc(ctx, func() { _ = server.Shutdown() }) // the process is ending
	slog.Info("serving", "url", fmt.Sprintf("http://%s/", listener.Addr()), "as", "baseline")
	return server.Serve(listener)
}

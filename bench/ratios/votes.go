package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"commentd/internal/testutil/client"
)

const (
	votesPerSecond = 1000
	voters         = 200
)

func votes(b *bench) error {
	daemon, reader, err := b.serve(b.path("votes"))
	if err != nil {
		return err
	}
	defer daemon.Kill()
	var stream voteStream
	for i := range voters {
		posted, err := reader.Post(client.Draft{Thread: largeThread, Text: b.texts[i%len(b.texts)], Name: fmt.Sprint("网友", i)})
		if err != nil {
			return err
		}
		stream.tokens = append(stream.tokens, posted.Token)
		stream.urls = append(stream.urls, reader.Base+"/api/v1/comments/"+posted.ID+"/vote")
	}
	stream.urls = stream.urls[voters-20:]
	read := b.rate(&load{url: reader.Base + client.ListPath(largeThread, ""), connections: readConnections})
	rates, err := b.rounds(read, func() (float64, error) { return stream.during(b.ctx, read) })
	if err == nil {
		report("first page under 1,000 votes a second", rates[1], "with none", rates[0], "a second")
	}
	return err
}

// voteStream votes on the comments of the first page. Each vote reverses the voter's last, and so changes the page.
type voteStream struct {
	tokens, urls []string
	cast         [voters]int
	client       fasthttp.Client
}

// during fails if the votes did not keep their schedule.
func (s *voteStream) during(ctx context.Context, measure func() (float64, error)) (float64, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	var answered atomic.Int64
	begun := time.Now()
	for voter := range voters {
		group.Go(func() (err error) {
			for n := voter; err == nil && ctx.Err() == nil; n += voters {
				time.Sleep(time.Until(begun.Add(time.Duration(n) * time.Second / votesPerSecond)))
				err = s.vote(voter)
				answered.Add(1)
			}
			return err
		})
	}
	value, err := measure()
	if rate := float64(answered.Load()) / time.Since(begun).Seconds(); err == nil && rate < 0.95*votesPerSecond {
		err = fmt.Errorf("only %.0f votes a second were answered", rate)
	}
	stop()
	return value, errors.Join(err, group.Wait())
}

func (s *voteStream) vote(voter int) error {
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	s.cast[voter]++
	request.Header.SetMethod(fasthttp.MethodPut)
	request.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+s.tokens[voter])
	request.SetRequestURI(s.urls[voter%len(s.urls)])
	request.SetBodyString([]string{`{"value":-1}`, `{"value":1}`}[s.cast[voter]%2])
	if err := s.client.DoTimeout(request, response, 10*time.Second); err != nil || response.StatusCode() == fasthttp.StatusOK {
		return err
	}
	return fmt.Errorf("a vote was refused: %s", response.Body())
}

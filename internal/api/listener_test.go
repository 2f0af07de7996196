package api_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	. "commentd/internal/testutil/testbed"
)

const healthCheck = "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"

// wire is one connection, which stays open between requests.
type wire struct {
	net.Conn
	replies *bufio.Reader
}

func (s *site) connect(t *testing.T, start string) wire {
	conn := Must(net.Dial("tcp", strings.TrimPrefix(s.Base, "http://")))
	t.Cleanup(func() { OK(conn.Close()) })
	OK(conn.SetDeadline(time.Now().Add(30 * time.Second))) // half the server's time-out
	Must(io.WriteString(conn, start))
	return wire{conn, bufio.NewReader(conn)}
}

func (w wire) status() int {
	response, err := http.ReadResponse(w.replies, nil)
	OK(err)
	Must(io.ReadAll(response.Body))
	OK(response.Body.Close())
	return response.StatusCode
}

func TestAtTheLimitAnIdleConnectionMakesRoomAndABusyOneStays(t *testing.T) {
	s := newSite(t, func(s *site) { s.apiOptions.MaxConnections = 2 })
	idle, busy := s.connect(t, healthCheck), s.connect(t, healthCheck[:10])
	Equal(t, "the first reply", idle.status(), 200)
	Equal(t, "the newcomer's reply", s.connect(t, healthCheck).status(), 200)
	_, err := idle.replies.ReadByte()
	Equal(t, "what the idle connection reads", err, io.EOF)
	Must(io.WriteString(busy, healthCheck[10:]))
	Equal(t, "the busy connection's reply", busy.status(), 200)
}

func TestSlowClientsBeyondAFewAreCutShort(t *testing.T) {
	s := newSite(t, func(s *site) { s.apiOptions.MaxConnections = 32 })
	statuses := make(chan int, 5)
	var stalled []wire
	for range cap(statuses) {
		w := s.connect(t, healthCheck[:20])
		stalled = append(stalled, w)
		go func() { statuses <- w.status() }()
	}
	for range 3 {
		Equal(t, "the reply to one of those too many", <-statuses, 408)
	}
	Equal(t, "a prompt client's reply", s.connect(t, healthCheck).status(), 200)
	for _, w := range stalled {
		_, _ = io.WriteString(w, healthCheck[20:]) // three have been closed
	}
	Equal(t, "the replies to the two that may be slow", [2]int{<-statuses, <-statuses}, [2]int{200, 200})
}

func TestPipelinedRequestsAreAllAnswered(t *testing.T) {
	w := newSite(t).connect(t, strings.Repeat(healthCheck, 100))
	for range 100 {
		Equal(t, "the reply", w.status(), 200)
	}
}

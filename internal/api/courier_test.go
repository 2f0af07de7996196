package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"commentd/internal/client"
	"commentd/internal/simdisk"
	. "commentd/internal/testbed"
)

const firstPage = "GET /api/v1/comments?thread=story HTTP/1.1\r\nHost: a\r\n\r\n"

// rawPost takes the request's version and further header lines.
func rawPost(version, headers, text string) string {
	body := fmt.Sprintf(`{"thread":"story","text":%q}`, text)
	return fmt.Sprintf("POST /api/v1/comments %s\r\nHost: a\r\n%sContent-Length: %d\r\n\r\n%s", version, headers, len(body), body)
}

func plainPost(text string) string { return rawPost("HTTP/1.1", "", text) }

type replyHead struct {
	status     int
	last       bool
	retryAfter string
}

func next[T any](w wire) (body T, head replyHead) {
	response, err := http.ReadResponse(w.replies, nil)
	OK(err)
	OK(json.Unmarshal(Must(io.ReadAll(response.Body)), &body))
	OK(response.Body.Close())
	return body, replyHead{response.StatusCode, response.Close, response.Header.Get("Retry-After")}
}

func (w wire) hasEnded() bool {
	_, err := w.replies.ReadByte()
	return err == io.EOF
}

// holdSyncs returns a channel that closes when the writer has reached its next sync, and the function that lets it go on.
func (s *site) holdSyncs(t *testing.T) (reached <-chan struct{}, release func()) {
	entered, released := make(chan struct{}), make(chan struct{})
	enter, release := sync.OnceFunc(func() { close(entered) }), sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	s.disk.SetHook(func(op simdisk.Op) error {
		if op.Kind == simdisk.Sync && strings.HasSuffix(op.Path, ".seg") {
			enter()
			<-released
		}
		return nil
	})
	return entered, release
}

func TestPipelinedPostsAreAnsweredInOrderAndShowInTheNextRead(t *testing.T) {
	s := newSite(t)
	var requests strings.Builder
	for i := range 50 {
		requests.WriteString(plainPost(fmt.Sprint("number ", i)) + firstPage + plainPost(" "))
	}
	w := s.connect(t, requests.String()+plainPost("the last")+"not HTTP\r\n\r\n")
	for i := range 50 {
		posted, _ := next[client.Comment](w)
		page, _ := next[client.Page](w)
		Equal(t, "the post's reply", posted.Text, fmt.Sprint("number ", i))
		Equal(t, "the newest comment after it", page.Comments[0].ID, posted.ID)
		Equal(t, "an empty post's reply", w.status(), 422)
	}
	Equal(t, "the last replies", [2]int{w.status(), w.status()}, [2]int{201, 400})
	Contains(t, "the metrics", string(Must(s.private.Do("GET", "/metrics", nil)).Body),
		`{route="POST /api/v1/comments",status="2xx"} 51`, `{route="POST /api/v1/comments",status="4xx"} 50`)
}

func TestAConnectionsLastPostIsAnswered(t *testing.T) {
	s := newSite(t)
	for _, request := range []string{
		rawPost("HTTP/1.1", "Connection: close\r\n", "a"), rawPost("HTTP/1.0", "", "b"), rawPost("HTTP/1.0", "Connection: keep-alive\r\n", "c"),
	} {
		w := s.connect(t, request)
		_, head := next[any](w)
		Equal(t, request, []any{head.status, head.last, w.hasEnded()}, []any{201, true, true})
	}
	w := s.connect(t, plainPost("d"))
	OK(w.Conn.(*net.TCPConn).CloseWrite())
	Equal(t, "after the client's end", []any{w.status(), w.hasEnded()}, []any{201, true})
}

func TestAPostMayAskBeforeItSendsItsBody(t *testing.T) {
	head, body, _ := strings.Cut(rawPost("HTTP/1.1", "Expect: 100-continue\r\n", "second"), "{")
	w := newSite(t).connect(t, plainPost("first")+head)
	Equal(t, "the replies before the body", [2]int{w.status(), w.status()}, [2]int{201, 100})
	Must(io.WriteString(w, "{"+body))
	Equal(t, "the reply after it", w.status(), 201)
}

func TestPostersWhoDoNotReadHoldNobodyUp(t *testing.T) {
	s := newSite(t, func(s *site) { s.sendBuffer = 1 })
	const posts = 40 // their replies are more than the kernel holds
	text := strings.Repeat("長", 2000)
	deaf := make([]wire, runtime.NumCPU()+1) // one more than there are couriers
	for i := range deaf {
		deaf[i] = s.connect(t, "")
		go func() { Must(io.WriteString(deaf[i], strings.Repeat(plainPost(text), posts))) }()
	}
	total := 0
	Eventually(t, "the posts come to a stand", func() bool {
		before := total
		time.Sleep(100 * time.Millisecond)
		total = Must(s.List("story", "")).Total
		return total > 0 && total == before
	})
	Equal(t, "posts are waiting for their posters to read", total < posts*len(deaf), true)
	Equal(t, "another poster's reply", s.connect(t, plainPost("prompt")).status(), 201)
	for _, w := range deaf {
		for range posts {
			posted, _ := next[client.Comment](w)
			Equal(t, "a reply that is read late is whole", posted.Text == text, true)
		}
	}
}

func TestAStuckWriterLeavesNoPostUnanswered(t *testing.T) {
	s := newSite(t, func(s *site) { s.nodeOptions.Writer.Patience = 200 * time.Millisecond })
	s.holdSyncs(t)
	posters := make([]wire, 4*runtime.NumCPU())
	for i := range posters {
		posters[i] = s.connect(t, plainPost("stuck")+healthCheck)
	}
	for _, w := range posters {
		problem, head := next[client.Problem](w)
		Equal(t, "the reply", []any{head.status, problem.Code, head.retryAfter}, []any{503, "busy", "1"})
		Equal(t, "the next request's", w.status(), 200)
	}
}

func TestAStopWaitsForTheRepliesThatAreOwed(t *testing.T) {
	s := newSite(t)
	s.post("story", "first")
	reached, release := s.holdSyncs(t)
	poster := s.connect(t, plainPost("owed"))
	<-reached
	var stopping sync.WaitGroup
	stopping.Go(s.stop)
	time.Sleep(300 * time.Millisecond) // for the stop to reach the poster's connection
	release()
	posted, head := next[client.Comment](poster)
	Equal(t, "the reply", []any{posted.Text, head.last, poster.hasEnded()}, []any{"owed", true, true})
	stopping.Wait()
	s.start()
	Equal(t, "the thread", s.texts("story"), []string{"first", "owed"})
}

package api_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"commentd/internal/client"
	. "commentd/internal/testbed"
)

const startOfPost = "POST /api/v1/comments HTTP/1.1\r\nHost: a\r\n"

func TestAnUnreadableRequestIsItsConnectionsLast(t *testing.T) {
	s := newSite(t)
	for name, request := range map[string]string{
		"no host":               "GET /healthz HTTP/1.1\r\n\r\n",
		"a broken host":         "GET /healthz HTTP/1.1\r\nHost: [::1\r\n\r\n",
		"a control character":   "GET /healthz?\x01 HTTP/1.1\r\nHost: a\r\n\r\n",
		"two lengths":           startOfPost + "Content-Length: 0\r\nContent-Length: 2\r\n\r\n{}",
		"a chunk with no size":  startOfPost + "Transfer-Encoding: chunked\r\n\r\nzz\r\n",
		"an encoding of no use": startOfPost + "Transfer-Encoding: folded\r\n\r\n",
	} {
		w := s.connect(t, request+healthCheck)
		problem, head := next[client.Problem](w)
		Equal(t, name, []any{problem.Code, head.last, w.hasEnded()}, []any{"bad_request", true, true})
	}
}

func TestHalfAHeaderIsRefusedWhenTheClientEnds(t *testing.T) {
	w := newSite(t).connect(t, startOfPost)
	OK(w.Conn.(*net.TCPConn).CloseWrite())
	Equal(t, "the reply", w.status(), 400)
}

func TestABodyIsNeverTakenForARequest(t *testing.T) {
	s := newSite(t)
	for _, method := range []string{"GET", "HEAD", "OPTIONS", "PUT"} {
		smuggled := plainPost("smuggled")
		w := s.connect(t, fmt.Sprintf("%s /nowhere HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s%s", method, len(smuggled), smuggled, healthCheck))
		first, err := http.ReadResponse(w.replies, &http.Request{Method: method})
		OK(err)
		OK(first.Body.Close())
		Equal(t, method, [2]int{first.StatusCode, w.status()}, [2]int{404, 200})
	}
}

func TestAPostMayComeInChunks(t *testing.T) {
	const chunks = "12\r\n{\"thread\":\"story\",\r\n11\r\n\"text\":\"chunked\"}\r\n0\r\n\r\n"
	w := newSite(t).connect(t, startOfPost+"Transfer-Encoding: chunked\r\n\r\n"+chunks+healthCheck)
	posted, _ := next[client.Comment](w)
	Equal(t, "the replies", []any{posted.Text, w.status()}, []any{"chunked", 200})
}

func TestALineEndAfterABodyIsNoRequest(t *testing.T) {
	w := newSite(t).connect(t, plainPost("first")+"\r\n")
	Equal(t, "the first reply", w.status(), 201)
	Must(io.WriteString(w, plainPost("second")+"\r\n"))
	OK(w.Conn.(*net.TCPConn).CloseWrite())
	Equal(t, "the second, and the last", []any{w.status(), w.hasEnded()}, []any{201, true})
}

func TestABodyThatIsTooLargeIsNotAskedFor(t *testing.T) {
	w := newSite(t).connect(t, startOfPost+"Expect: 100-continue\r\nContent-Length: 65537\r\n\r\n")
	Equal(t, "the first reply", w.status(), 413)
}

func TestAClientThatSendsAllBeforeItReadsGetsItsRefusal(t *testing.T) {
	w := newSite(t).connect(t, startOfPost+"Content-Length: 100000\r\n\r\n")
	Must(w.replies.Peek(1))
	for range 10 {
		Must(io.WriteString(w, strings.Repeat(" ", 10_000)))
		time.Sleep(time.Millisecond) // for a reset to arrive
	}
	Equal(t, "the reply", []any{w.status(), w.hasEnded()}, []any{413, true})
}

func TestARefusedClientThatGoesOnSendingIsDropped(t *testing.T) {
	w := newSite(t).connect(t, startOfPost+"Content-Length: 1000000000\r\n\r\n")
	Equal(t, "the reply", w.status(), 413)
	Eventually(t, "a write fails", func() bool {
		_, err := io.WriteString(w, "more")
		return err != nil
	})
}

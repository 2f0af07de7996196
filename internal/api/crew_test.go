package api_test

import (
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"

	. "commentd/internal/testbed"
)

// beginStop returns once the stop has closed an idle connection. The function that it returns waits for the rest.
func (s *site) beginStop(t *testing.T) (wait func()) {
	idle := s.connect(t, healthCheck)
	Equal(t, "the reply before the stop", idle.status(), 200)
	var stopping sync.WaitGroup
	stopping.Go(s.stop)
	Equal(t, "the idle connection has ended", idle.hasEnded(), true)
	return stopping.Wait
}

func TestAStopAnswersARequestThatHasBegun(t *testing.T) {
	s := newSite(t)
	busy := s.connect(t, healthCheck+firstPage[:10])
	Equal(t, "the reply before the stop", busy.status(), 200)
	stopped := s.beginStop(t)
	Must(io.WriteString(busy, firstPage[10:]))
	_, head := next[any](busy)
	Equal(t, "the reply", []any{head.status, head.last, busy.hasEnded()}, []any{200, true, true})
	stopped()
	s.start()
}

func workers() int {
	stacks := make([]byte, 8<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "api.(*crew).work(")
}

func TestEachWaitingConnectionHasAWorkerAndFewOutlastIt(t *testing.T) {
	s := newSite(t)
	before := workers()
	crowd := make([]wire, 200)
	for i := range crowd {
		crowd[i] = s.connect(t, healthCheck)
		Equal(t, "the reply", crowd[i].status(), 200)
	}
	Equal(t, "there are workers for all", workers() > len(crowd), true)
	for _, w := range crowd {
		Must(io.WriteString(w, rawPost("HTTP/1.0", "", "goodbye")))
		Equal(t, "the last reply", w.status(), 201)
	}
	Eventually(t, "most workers end", func() bool { return workers() < before+len(crowd)/4 })
}

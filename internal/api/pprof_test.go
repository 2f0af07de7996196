package api_test

import (
	"strings"
	"testing"
	"time"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

const gzipMagic = "\x1f\x8b"

func TestThePrivateListenerServesProfiles(t *testing.T) {
	s := newSite(t)
	for path, start := range map[string]string{
		"": "<html>", "heap": gzipMagic, "goroutine?debug=1": "goroutine profile:", "profile?seconds=1": gzipMagic, "trace?seconds=1": "go 1.",
	} {
		reply := Must(s.private.Do("GET", "/debug/pprof/"+path, nil))
		Equal(t, path, []any{reply.Status, strings.HasPrefix(string(reply.Body), start), reply.Header.Get("Access-Control-Allow-Origin")}, []any{200, true, ""})
	}
	Equal(t, "the index's type", Must(s.private.Do("GET", "/debug/pprof/", nil)).Header.Get("Content-Type"), "text/html; charset=utf-8")
	for path, status := range map[string]int{"cmdline": 404, "nothing": 404, "profile?seconds=301": 400, "trace?seconds=31": 400, "heap?seconds=soon": 400} {
		Equal(t, path, Must(s.private.Do("GET", "/debug/pprof/"+path, nil)).Status, status)
	}
}

func TestThePublicListenerHasNoProfiles(t *testing.T) {
	s := newSite(t)
	for _, c := range []client.Client{s.Client, s.admin} {
		for _, path := range []string{"", "heap", "cmdline", "profile?seconds=1", "trace?seconds=1"} {
			for _, method := range []string{"GET", "POST", "OPTIONS"} {
				Equal(t, method+" "+path, refusal(client.Call[any](c, method, "/debug/pprof/"+path, nil)), "404 not_found")
			}
		}
	}
}

func TestAProfileDoesNotHoldUpAStop(t *testing.T) {
	s := newSite(t)
	status := make(chan int, 1)
	go func(c client.Client) { status <- Must(c.Do("GET", "/debug/pprof/profile?seconds=300", nil)).Status }(s.private)
	Eventually(t, "the profile has begun", func() bool {
		return strings.Contains(string(Must(s.private.Do("GET", "/debug/pprof/goroutine?debug=1", nil)).Body), "pprof.sleep")
	})
	begun := time.Now()
	s.stop()
	s.stop = func() {}
	Equal(t, "the reply, and whether it came early", []any{<-status, time.Since(begun) < time.Minute}, []any{200, true})
}

package daemon_test

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"commentd/internal/daemon"
	"commentd/internal/storage/disk"
	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

// quota refuses to create files while it is exceeded, and yet reports free space.
type quota struct {
	disk.OS
	exceeded atomic.Bool
	refusals atomic.Int64
}

func (q *quota) Open(path string, mode disk.Mode) (disk.File, error) {
	if mode != disk.Read && q.exceeded.Load() {
		q.refusals.Add(1)
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.EDQUOT}
	}
	return q.OS.Open(path, mode)
}

func TestUnderAQuotaReadsGoOnThroughEveryAttemptToOpen(t *testing.T) {
	fsys, dir := new(quota), t.TempDir()
	start := func() (site client.Client, stop func()) {
		free := Must(net.Listen("tcp", "127.0.0.1:0"))
		OK(free.Close())
		command := daemon.Command{Data: dir, Listen: free.Addr().String(), NoRateLimits: true, ReserveMB: 1, FS: fsys}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- command.Run(ctx) }()
		site = client.Client{Base: "http://" + command.Listen}
		Eventually(t, "it serves", func() bool { _, err := site.List("story", ""); return err == nil })
		return site, func() { cancel(); OK(<-ended) }
	}
	site, stop := start()
	Must(site.Post(client.Draft{Thread: "story", Text: "before"}))
	stop()

	fsys.exceeded.Store(true)
	site, stop = start()
	defer stop()
	first := fsys.refusals.Load()
	Eventually(t, "two more attempts have failed", func() bool {
		Equal(t, "comments", Must(site.List("story", "")).Total, 1)
		return fsys.refusals.Load() >= 3*first
	})
	_, err := client.Call[any](site, "GET", "/readyz", nil)
	Contains(t, "/readyz", fmt.Sprint(err), "503 storage", "quota exceeded")

	fsys.exceeded.Store(false)
	Eventually(t, "it is ready", func() bool { _, err := client.Call[any](site, "GET", "/readyz", nil); return err == nil })
	Equal(t, "the next floor", Must(site.Post(client.Draft{Thread: "story", Text: "after"})).Floor, 2)
}

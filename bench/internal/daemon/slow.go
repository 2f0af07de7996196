package daemon

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net"
	"os"
	"sync/atomic"
	"time"

	"commentd/internal/api"
	"commentd/internal/disk"
	"commentd/internal/identity"
	"commentd/internal/node"
	"commentd/internal/processors"
)

// SlowDisk is what is added to the real disk's own times.
type SlowDisk struct {
	// Sync is added to each sync.
	Sync time.Duration
	// WriteKiB, if set, is how fast a file's new bytes are synced, in KiB a second.
	WriteKiB int `name:"write-kib"`
	// Seek is added to mapping a file, and stands for its first page fault, which cannot be slowed from here.
	Seek time.Duration
}

func (s SlowDisk) flags() []string {
	return []string{"--sync", s.Sync.String(), "--write-kib", fmt.Sprint(s.WriteKiB), "--seek", s.Seek.String()}
}

type slowFS struct {
	disk.OS
	SlowDisk
}

func (s slowFS) Open(path string, mode disk.Mode) (disk.File, error) {
	file, err := s.OS.Open(path, mode)
	if err != nil {
		return nil, err
	}
	return &slowFile{File: file, slow: s.SlowDisk}, nil
}

type slowFile struct {
	disk.File
	slow     SlowDisk
	unsynced atomic.Int64
}

func (f *slowFile) WriteAt(content []byte, offset int64) (int, error) {
	f.unsynced.Add(int64(len(content)))
	return f.File.WriteAt(content, offset)
}

func (f *slowFile) Sync() error {
	wait := f.slow.Sync
	if f.slow.WriteKiB > 0 {
		wait += time.Duration(f.unsynced.Swap(0)) * time.Second / time.Duration(f.slow.WriteKiB<<10)
	}
	time.Sleep(wait)
	return f.File.Sync()
}

func (f *slowFile) SyncTree(changed iter.Seq[string]) error {
	time.Sleep(f.slow.Sync)
	return f.File.SyncTree(changed)
}

func (f *slowFile) Map(length int) (disk.Mapping, error) {
	time.Sleep(f.slow.Seek)
	return f.File.Map(length)
}

// SlowServe is a command line: the API as commentd serve has it by default, over a slowed disk.
type SlowServe struct {
	SlowDisk
	Data string `required:""`
}

// Run serves on loopback until ctx ends.
func (c *SlowServe) Run(ctx context.Context) (err error) {
	n, err := node.Open(c.Data, node.Options{FS: slowFS{SlowDisk: c.SlowDisk}, PackAfter: 168 * time.Hour})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	siteSecret, err := n.Secret("site-secret")
	if err != nil {
		return err
	}
	server := api.New(n, identity.New(os.Getenv("COMMENTD_ADMIN_TOKEN"), siteSecret), api.Options{NoRateLimits: true})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	slog.Info("serving", "url", fmt.Sprintf("http://%s/", listener.Addr()), "data", n.Dir)
	go processors.Adjust(ctx, n.Writer.Syncing)
	return server.Serve(ctx, listener, api.Public)
}

// Package node opens a data directory: it takes the lock, recovers, and connects queue, store,
// page cache and writer.
package node

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"commentd/internal/disk"
	"commentd/internal/moderation"
	"commentd/internal/pages"
	"commentd/internal/views"
	"commentd/internal/writer"
	"commentd/mq"
	"commentd/store"
)

// Options configure a Node and its parts. The parts take their file system from FS.
type Options struct {
	// MustExist refuses a directory that holds no store, instead of creating one.
	MustExist bool
	// Visitor is set by commands other than the daemon.
	Visitor bool
	// PackAfter is how old a thread's last comment must be for the daemon to fold it into a pack. With 0 it folds none.
	PackAfter time.Duration
	// Manifest, if set, is given to a store that is created.
	Manifest *Manifest
	FS       disk.FS

	Queue  mq.Options
	Store  store.Options
	Pages  pages.Options
	Writer writer.Options
	Views  views.Options
	Desk   moderation.Options
}

// Node is an open data directory.
type Node struct {
	Dir      string
	Manifest Manifest
	Queue    *mq.Queue
	Store    *store.Store
	Pages    *pages.Reader
	Writer   *writer.Writer
	Views    *views.Views     // nil for a visitor
	Desk     *moderation.Desk // likewise
	Metrics  *prometheus.Registry

	fs    disk.FS
	parts []io.Closer // in the order of opening
}

// QueueDir returns where a data directory keeps its queue.
func QueueDir(dir string) string { return filepath.Join(dir, "queue") }

// Open returns an error that wraps disk.ErrLocked if another process has the directory open.
func Open(dir string, opts Options) (*Node, error) {
	n := &Node{Dir: filepath.Clean(dir), fs: disk.OrOS(opts.FS), Metrics: prometheus.NewRegistry()}
	err := n.claim(opts)
	if err == nil {
		err = n.expectState()
	}
	if err == nil {
		err = n.openParts(opts)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.registerMetrics()
	return n, nil
}

func (n *Node) openParts(opts Options) (err error) {
	if err := n.guardReplica(&opts); err != nil {
		return err
	}
	opts.Queue.FS, opts.Store.FS, opts.Writer.FS = n.fs, n.fs, n.fs
	if n.Queue, err = mq.Open(QueueDir(n.Dir), opts.Queue); err != nil {
		return err
	}
	n.parts = append(n.parts, n.Queue)
	if n.Store, err = store.Open(n.Dir, opts.Store); err != nil {
		return err
	}
	n.parts = append(n.parts, n.Store)
	n.Pages = pages.New(n.Store, opts.Pages)
	opts.Writer.Applied, opts.Writer.Metrics = n.Pages.Applied, n.Metrics
	opts.Writer.Reads = func() uint64 { return n.Pages.CacheStats().Hits + n.Pages.ColdReads() }
	if n.Writer, err = writer.Open(n.Dir, n.Queue, n.Store, opts.Writer); err != nil {
		return err
	}
	n.parts = append(n.parts, n.Writer)
	if opts.Visitor {
		return nil
	}
	if err := n.openViews(opts.Views); err != nil {
		return err
	}
	n.Desk = moderation.Open(n.Store, n.Writer, n.Views, opts.Desk)
	if n.parts = append(n.parts, n.Desk); opts.PackAfter > 0 {
		n.parts = append(n.parts, n.startPacker(opts.PackAfter))
	}
	return nil
}

// Secret returns the secret in the named file of the directory, generating it the first time.
func (n *Node) Secret(name string) (string, error) {
	path := filepath.Join(n.Dir, name)
	content, err := disk.ReadFile(n.fs, path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(rand.Text() + rand.Text() + "\n")
		err = disk.WriteAtomic(n.fs, path, content)
	}
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(content))
	if secret == "" {
		return "", fmt.Errorf("%s is empty: remove it to have a new secret generated", path)
	}
	return secret, nil
}

// Close stops the writer and releases the directory. No read may be in progress.
func (n *Node) Close() (err error) {
	for _, part := range slices.Backward(n.parts) {
		err = errors.Join(err, part.Close())
	}
	n.parts = nil
	return err
}

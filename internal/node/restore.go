package node

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"commentd/internal/disk"
)

// unfinishedFile is in a directory from the first step of a restore to the last.
const unfinishedFile = "unfinished"

var errUnfinished = errors.New("an unfinished restore")

// Restore makes a store in an empty or missing directory, as the next epoch of the history that
// source and position name. fill writes its contents, and says whether they are all there. Nothing
// can open the directory until Restore has succeeded.
func Restore(dir string, source Manifest, position uint64, fill func(*Node) (complete bool, err error)) (err error) {
	n := &Node{Dir: filepath.Clean(dir), Manifest: source, fs: disk.OS{}, Metrics: prometheus.NewRegistry()}
	n.Manifest.Epoch++
	if source.Version > manifestVersion {
		return fmt.Errorf("the store has format version %d and this program writes version %d: use a newer one", source.Version, manifestVersion)
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if err := n.beginRestore(); err != nil {
		return err
	}
	if err := n.openParts(Options{Visitor: true}); err != nil {
		return err
	}
	complete, err := fill(n)
	if err != nil {
		return err
	}
	m := n.Manifest
	m.Ancestry = Ancestry{Epoch: source.Epoch, Position: position, Resumes: n.Queue.Last(), Incomplete: !complete, Branch: rand.Text()}
	if err := n.Close(); err != nil {
		return err
	}
	if err := m.write(n.fs, n.Dir); err != nil {
		return err
	}
	if err := n.fs.Remove(filepath.Join(n.Dir, unfinishedFile)); err != nil {
		return err
	}
	return disk.Sync(n.fs, n.Dir)
}

func (n *Node) beginRestore() error {
	if err := n.expectEmpty(); err != nil {
		return err
	}
	if err := disk.MkdirDurable(n.fs, n.Dir); err != nil {
		return fmt.Errorf("create the data directory: %w", err)
	}
	if err := n.hold(n.lock(openLock, 0)); err != nil {
		return err
	}
	if err := n.expectEmpty(); err != nil { // someone may have come and gone
		return err
	}
	return disk.WriteAtomic(n.fs, filepath.Join(n.Dir, unfinishedFile))
}

func (n *Node) expectEmpty() error {
	names, err := n.fs.List(n.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if slices.ContainsFunc(names, func(name string) bool { return name != openLock && name != "lost+found" }) {
		return fmt.Errorf("%s is not empty: restore into a new directory", n.Dir)
	}
	return err
}

// Package backup copies a data directory into one stream, and back.
//
// It asks nothing of the daemon, which may run, stop or start meanwhile. It pins the queue, which also
// pauses packing, and copies the checkpoint, then the other files, then the queue from that checkpoint on.
// Whatever changed under the copy is in that part of the queue, so restoring is recovery.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"commentd/internal/disk"
	"commentd/internal/node"
	"commentd/internal/table"
	"commentd/internal/writer"
	"commentd/mq"
	"commentd/store"
)

// Write writes a backup of dir. After an error, Restore refuses what has been written.
func Write(ctx context.Context, dir string, w io.Writer) (err error) {
	if _, err := node.ReadManifest(disk.OS{}, dir); err != nil {
		return err
	}
	pin, err := mq.OpenPin(node.QueueDir(dir), mq.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pin.Close()) }()
	if err := node.AwaitPacking(dir); err != nil {
		return err
	}
	checkpoint, err := writer.ReadCheckpoint(disk.OS{}, dir)
	if err != nil {
		return err
	}
	c := copier{ctx: ctx, dir: dir, apart: []string{checkpoint.Name, store.StateDir, node.QueueDir("")}}
	if c.encoder, err = newEncoder(interruptible{ctx, w}); err == nil && checkpoint.Content != nil {
		err = c.addBytes(checkpoint.Name, checkpoint.Content)
	}
	if err != nil {
		return err
	}
	if err := c.copyState(); err != nil {
		return err
	}
	if err := c.copyTree("."); err != nil {
		return err
	}
	if err := c.copyQueue(pin, checkpoint.Position); errors.Is(err, mq.ErrBehind) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("more was written during the backup than the queue retains: back up to something faster, or raise --retain-mb: %w", err)
	} else if err != nil {
		return err
	}
	return c.close()
}

// interruptible fails once its context has ended.
type interruptible struct {
	ctx context.Context
	io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

type copier struct {
	*encoder
	ctx   context.Context
	dir   string
	apart []string // what copyTree leaves to the other steps
}

func (c *copier) copyState() error {
	snapshot, err := table.OpenSnapshot(c.ctx, disk.OS{}, filepath.Join(c.dir, store.StateDir))
	for i := 0; i < len(snapshot) && err == nil; i++ {
		err = c.add(filepath.Join(store.StateDir, snapshot[i].Name), snapshot[i], snapshot[i].Size)
	}
	return errors.Join(err, snapshot.Close())
}

// copyTree follows symbolic links, by which a part of the directory may lie on another disk.
func (c *copier) copyTree(name string) error {
	if node.Dispensable(name) || slices.Contains(c.apart, name) {
		return nil
	}
	path := filepath.Join(c.dir, name)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		err = c.copyFile(name)
	case err == nil && info.IsDir():
		var names []string
		names, err = disk.OS{}.List(path)
		for i := 0; i < len(names) && err == nil; i++ {
			err = c.copyTree(filepath.Join(name, names[i]))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		if _, gone := os.Lstat(path); errors.Is(gone, fs.ErrNotExist) { // it has expired, and is not a broken link
			return nil
		}
	}
	return err
}

func (c *copier) copyFile(name string) error {
	return disk.With(disk.OS{}, filepath.Join(c.dir, name), disk.Read, func(f disk.File) error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		return c.add(name, f, info.Size())
	})
}

// copyQueue comes last: nothing reaches another file before it is in the queue.
func (c *copier) copyQueue(pin *mq.Pin, after uint64) error {
	paths, err := pin.Segments(after)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = c.copyFile(filepath.Join(node.QueueDir(""), filepath.Base(paths[i])))
	}
	return err
}

package backup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"commentd/internal/disk"
	"commentd/internal/node"
)

// Restore builds a store from a backup in an empty or missing directory, as a new epoch, and checks
// it as Node.Check does. A backup that is not as it was written is refused, and dir is left empty.
// Damage that the source already had is reported and counted, and the rest can be served.
func Restore(ctx context.Context, dir, name string, r io.Reader, report func(error)) (checked node.Checked, err error) {
	d, err := newDecoder(name, r)
	if err != nil {
		return checked, err
	}
	err = node.RestoreFiles(dir, func() error { return unpack(ctx, d, filepath.Clean(dir)) }, func(n *node.Node) (err error) {
		checked, err = n.Check(ctx, report)
		return err
	})
	return checked, err
}

func unpack(ctx context.Context, d *decoder, dir string) error {
	// The directory is opened first, so that its sync hears of every failed write.
	return disk.With(disk.OS{}, dir, disk.Read, func(root disk.File) error {
		for buffer := make([]byte, bufferSize); ; {
			name, err := d.next()
			if errors.Is(err, io.EOF) {
				return syncAll(root, dir)
			} else if err != nil {
				return err
			}
			// Only plain files are ever created, so a local name cannot lead out through a link.
			if !filepath.IsLocal(name) || filepath.Clean(name) != name || node.Dispensable(name) {
				return d.damage("%q is not the name of a file in a data directory", name)
			}
			file, err := create(filepath.Join(dir, name))
			if errors.Is(err, fs.ErrExist) {
				return d.damage("it has %q twice", name)
			} else if err != nil {
				return err
			}
			_, err = io.CopyBuffer(interruptible{ctx, file}, d.tar, buffer)
			if err = errors.Join(d.explain(err), file.Close()); err != nil {
				return err
			}
		}
	})
}

func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func syncAll(root disk.File, dir string) error {
	var walkErr error
	err := root.SyncTree(func(yield func(string) bool) {
		walkErr = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && node.Dispensable(name) {
				return fs.SkipDir
			} else if err == nil && !yield(filepath.Join(dir, name)) {
				return fs.SkipAll
			}
			return err
		})
	})
	return errors.Join(err, walkErr)
}

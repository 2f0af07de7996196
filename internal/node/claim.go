package node

import (
	"errors"
	"fmt"
	"path/filepath"

	"commentd/internal/disk"
)

// claim locks the directory, and reads or creates its manifest.
func (n *Node) claim(opts Options) error {
	if opts.MustExist {
		if _, err := ReadManifest(n.fs, n.Dir); err != nil {
			return err
		}
	}
	if err := disk.MkdirDurable(n.fs, n.Dir); err != nil {
		return fmt.Errorf("create the data directory: %w", err)
	}
	lock, err := n.fs.Lock(filepath.Join(n.Dir, "lock"))
	if errors.Is(err, disk.ErrLocked) {
		return fmt.Errorf("the data directory %s is %w: stop that commentd first", n.Dir, disk.ErrLocked)
	} else if err != nil {
		return err
	}
	n.parts = append(n.parts, lock)
	// What a killed process renamed or created here is about to be relied on.
	if err := disk.Sync(n.fs, n.Dir); err != nil {
		return err
	}
	if n.Manifest, err = ReadManifest(n.fs, n.Dir); errors.Is(err, ErrNoStore) {
		if err = disk.Sync(n.fs, filepath.Join(n.Dir, "..")); err == nil {
			n.Manifest, err = createManifest(n.fs, n.Dir)
		}
	}
	return err
}

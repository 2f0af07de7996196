//go:build !linux

package disk

import (
	"errors"
	"io/fs"
	"iter"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// SyncTree syncs each changed file and the directories that lead to it.
func (f osFile) SyncTree(changed iter.Seq[string]) error {
	synced := map[string]bool{filepath.Clean(f.Name()): true}
	for path := range changed {
		for ; !synced[path]; path = filepath.Dir(path) {
			if err := Sync(OS{}, path); errors.Is(err, fs.ErrNotExist) {
				continue // still being created, and so for the next sync
			} else if err != nil {
				return err
			}
			synced[path] = true
		}
	}
	return f.Sync()
}

func (osFile) Uncache(int64) {}

func freeBytes(stat *unix.Statfs_t) int64 { return int64(stat.Bavail * uint64(stat.Bsize)) }

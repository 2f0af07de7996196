package disk

import (
	"iter"

	"golang.org/x/sys/unix"
)

// SyncTree syncs the whole file system: one call, however many files changed. It reports
// write-back errors that happened since the directory was opened, so keep it open.
func (f osFile) SyncTree(iter.Seq[string]) error {
	return pathError("syncfs", f.Name(), unix.Syncfs(int(f.Fd())))
}

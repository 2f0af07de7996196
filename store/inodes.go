package store

// InodesPerThread is the most that giving a thread its files can take: the two, and two directories.
const InodesPerThread = 4

// NewInodes returns the most inodes that Apply can take, for threads that are new or only in a pack.
func (b *Batch) NewInodes() (inodes int64) {
	for _, d := range b.order {
		if len(d.writes.cells) > 0 && (!d.thread.header.exists() || d.thread.index.part.Load() != nil) {
			inodes += InodesPerThread
		}
	}
	return inodes
}

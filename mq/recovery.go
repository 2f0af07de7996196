package mq

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"commentd/internal/storage/disk"
)

// Open opens the queue in dir, creating it if need be. It cuts off a frame that a crash left
// half written, and makes durable whatever it keeps. Any other bad frame in the last segment
// is damage, and the error names file and offset.
func Open(dir string, opts Options) (*Queue, error) {
	opts.SegmentBytes = max(cmp.Or(opts.SegmentBytes, 16<<20), segmentHeaderSize+1)
	opts.RetainBytes = cmp.Or(opts.RetainBytes, 1<<30)
	q := &Queue{dir: directory{disk.OrOS(opts.FS), dir}, opts: opts}
	if err := q.recover(); err != nil {
		return nil, errors.Join(fmt.Errorf("open the queue: %w", err), q.closeFiles())
	}
	return q, nil
}

func (q *Queue) recover() error {
	fsys := q.dir.fs
	if err := disk.MkdirDurable(fsys, q.dir.cursorsPath()); err != nil {
		return err
	}
	// A killed process may have named a segment without syncing the name.
	if err := disk.Sync(fsys, q.dir.path); err != nil {
		return err
	}
	synced, err := q.dir.readPublished()
	if err != nil {
		return err
	}
	firsts, err := q.dir.listSegments()
	if err != nil {
		return err
	}
	for _, first := range firsts {
		info, err := fsys.Stat(q.dir.segmentPath(first))
		if err != nil {
			return err
		}
		q.segments = append(q.segments, segment{first, info.Size()})
	}
	switch {
	case len(firsts) > 0:
		err = q.recoverTail(synced)
	case synced > 0:
		err = disk.Damage(q.dir.path, 0, "%d records were synced, and there are no segments", synced)
	default:
		// A killed process may have made the directory without syncing its name.
		if err = disk.Sync(fsys, filepath.Join(q.dir.path, "..")); err == nil {
			err = q.startSegment()
		}
	}
	if err != nil {
		return err
	}
	if q.published, err = fsys.Open(q.dir.publishedPath(), disk.Write); err != nil {
		return err
	}
	q.broken = true // so that Repair cuts the tail, syncs it and publishes
	return q.Repair()
}

// recoverTail finds the end of the last segment's valid frames.
func (q *Queue) recoverTail(synced uint64) error {
	tail := &q.segments[len(q.segments)-1]
	path := q.dir.segmentPath(tail.first)
	content, err := disk.ReadFile(q.dir.fs, path)
	if err != nil {
		return err
	}
	if q.tailSalt, err = q.dir.parseSegmentHeader(tail.first, content); err != nil {
		return err
	}
	q.last, tail.size = tail.first-1, segmentHeaderSize
	lastFrame := tail.size
	for {
		h, ok := parseFrame(content[tail.size:], q.tailSalt)
		if !ok || h.first != q.last+1 {
			break
		}
		lastFrame, tail.size, q.last = tail.size, tail.size+h.size(), h.end()-1
	}
	if q.last < synced {
		return disk.Damage(path, tail.size, "records %d to %d were synced and cannot be read", q.last+1, synced)
	}
	for rest := content[tail.size:]; len(rest) > 0; rest = rest[1:] {
		if _, ok := parseFrame(rest, q.tailSalt); ok {
			return disk.Damage(path, tail.size, "a bad frame is followed by a valid one")
		}
	}
	if q.tail, err = q.dir.fs.Open(path, disk.Write); err != nil {
		return err
	}
	// After a failed sync the last frame may exist only in the kernel's cache, marked as
	// clean. Writing it again makes the next sync cover it.
	_, err = q.tail.WriteAt(content[lastFrame:tail.size], lastFrame)
	return err
}

// readPublished returns a number up to which records are known to be durable. The file is
// rewritten in place and never synced, so one that cannot be decoded only means "unknown".
func (d directory) readPublished() (uint64, error) {
	synced, err := d.readNumber(d.publishedPath())
	if _, torn := errors.AsType[*disk.DamageError](err); torn || errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return synced, err
}

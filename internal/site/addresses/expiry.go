package addresses

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"commentd/internal/storage/disk"
)

// Expire hides the days that ended more than keepDays ago, and reports whether the inventory has changed.
// A day that is yet to come was written under a wrong clock, and ages from when it is first met here.
func (l *Log) Expire(now time.Time, keepDays int) (changed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	today := now.UnixMicro() / dayLength
	for day, was := range l.files {
		file, agesFrom := was, day
		if day <= today {
			file.earlySince = 0
		} else {
			if file.earlySince == 0 {
				file.earlySince = today
			}
			agesFrom = file.earlySince
		}
		file.expired = agesFrom < today-int64(keepDays) || was.expired
		changed = changed || file.expired != was.expired || file.earlySince != was.earlySince
		l.files[day] = file
	}
	return changed
}

// Sweep removes the files that have expired, but for those in an inventory that may still be recovered from.
func (l *Log) Sweep(durable Inventory) error {
	names, err := l.fs.List(l.dir)
	wanted := map[string]bool{}
	for _, day := range slices.Concat(durable.days(), l.Inventory().days()) {
		wanted[filepath.Base(l.path(day))] = true
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return wanted[name] || !strings.HasSuffix(strings.TrimSuffix(name, disk.TempSuffix), suffix)
	})
	if len(names) == 0 {
		return disk.UnlessMissing(err)
	}
	l.rewriting.Lock()
	defer l.rewriting.Unlock()
	l.replaced++
	l.mu.Lock()
	for day := range l.files {
		if !wanted[filepath.Base(l.path(day))] {
			delete(l.files, day)
			delete(l.spans, day)
		}
	}
	l.mu.Unlock()
	for _, name := range names {
		err = errors.Join(err, disk.UnlessMissing(l.fs.Remove(filepath.Join(l.dir, name))))
	}
	return errors.Join(err, disk.Sync(l.fs, l.dir))
}

package addresses

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/wire"
)

// Write appends addresses, and forgets those that it is told to. It returns how many notes it has
// dealt with; after an error, the rest may be given again. Damage to a file is no error.
func (l *Log) Write(notes []Note) (written int, err error) {
	for written < len(notes) {
		first, end := notes[written], written+1
		for end < len(notes) && notes[end].day() == first.day() && notes[end].Address.IsValid() == first.Address.IsValid() {
			end++
		}
		if first.Address.IsValid() {
			err = l.append(first.day(), notes[written:end])
		} else {
			err = l.forget(first.day(), notes[written:end])
		}
		if err != nil {
			return written, err
		}
		written = end
	}
	return written, nil
}

// Replay goes back to a checkpoint's inventory, and writes the notes that came after it.
func (l *Log) Replay(from Inventory, notes []Note) error {
	l.rewriting.Lock()
	defer l.rewriting.Unlock()
	l.replaced++
	again := newLog(l.fs, l.dir)
	maps.Copy(again.files, from)
	if _, err := again.Write(notes); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.files, l.spans = again.files, again.spans
	maps.Copy(l.unsynced, again.unsynced)
	return nil
}

func (l *Log) append(day int64, notes []Note) error {
	file := l.file(day)
	content := make([]byte, 0, wire.SignatureSize+len(notes)*recordSize)
	mode, offset := disk.Write, offsetOf(file.count)
	if file.count == 0 { // whatever has the name has expired, or is being replayed
		mode, offset, content = disk.Replace, 0, format.Append(content)
	}
	for _, note := range notes {
		content = note.appendRecord(content)
	}
	if err := l.writeAt(day, mode, offset, content); err != nil {
		return err
	}
	file.add(content[len(content)-len(notes)*recordSize:])
	file.expired = false
	l.wrote(day, file)
	return nil
}

func (l *Log) writeAt(day int64, mode disk.Mode, offset int64, content []byte) error {
	write := func(f disk.File) error {
		_, err := f.WriteAt(content, offset)
		return err
	}
	err := disk.With(l.fs, l.path(day), mode, write)
	if errors.Is(err, fs.ErrNotExist) { // the directory has been removed
		if err = disk.MkdirDurable(l.fs, l.dir); err == nil {
			err = disk.With(l.fs, l.path(day), mode, write)
		}
	}
	return err
}

// forget blanks addresses. It also lists them in the inventory, which keeps them from being given
// out if their file is away now, or if an older copy of it comes back.
func (l *Log) forget(day int64, notes []Note) error {
	file := l.file(day)
	if file.count == 0 {
		return nil
	}
	l.rewriting.Lock()
	defer l.rewriting.Unlock()
	erased := slices.Clone(file.erased)
	var damage error
	for _, note := range notes {
		found, err := l.search(day, file, note.Ref)
		if disk.IsDamage(err) || errors.Is(err, wire.ErrNewer) {
			damage = err
		} else if err != nil {
			return err
		}
		for _, record := range found {
			if err := l.writeAt(day, disk.Write, offsetOf(record.index), note.appendRecord(nil)); err != nil {
				return err
			}
		}
		erased = append(erased, note.ID)
	}
	if damage != nil {
		slog.Warn(`a damaged file may still hold an erased address, until it expires or "commentd check --repair" is run`, "error", damage)
	}
	slices.SortFunc(erased, compareIDs)
	file.erased = slices.Compact(erased)
	l.wrote(day, file)
	return nil
}

// Sync makes earlier writes durable. After a failure they must be replayed. A missing file is left for Check to name.
func (l *Log) Sync() error {
	l.mu.Lock()
	days := slices.Sorted(maps.Keys(l.unsynced))
	clear(l.unsynced)
	l.mu.Unlock()
	for _, day := range days {
		if err := disk.UnlessMissing(disk.Sync(l.fs, l.path(day))); err != nil {
			return err
		}
	}
	if len(days) == 0 {
		return nil
	}
	return disk.UnlessMissing(disk.Sync(l.fs, l.dir))
}

package addresses

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"net/netip"

	"commentd/internal/disk"
	"commentd/internal/wire"
	"commentd/store"
)

// read gives use a day's file and its number of records. It does nothing if there is no such file.
func (l *Log) read(day int64, use func(f disk.File, count int64) error) error {
	err := disk.With(l.fs, l.path(day), disk.Read, func(f disk.File) error {
		info, err := f.Stat()
		if err != nil || info.Size() < offsetOf(1) {
			return err
		}
		signature := make([]byte, wire.SignatureSize)
		if _, err := f.ReadAt(signature, 0); err != nil {
			return err
		} else if err := format.Verify(l.path(day), signature); err != nil {
			return err
		}
		return use(f, (info.Size()-wire.SignatureSize)/recordSize)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (l *Log) readNote(from io.Reader, day, index int64) (Note, error) {
	var record [recordSize]byte
	if _, err := io.ReadFull(from, record[:]); err != nil {
		return Note{}, err
	} else if !wire.Sealed(0, record[:]) {
		return Note{}, disk.Damage(l.path(day), offsetOf(index), "a record has a wrong checksum")
	}
	return DecodeNote(record[:]), nil
}

// search returns a comment's note and its index, or some other note.
func (l *Log) search(ref store.Ref) (found Note, index int64, err error) {
	day := ref.Time / dayLength
	err = l.read(day, func(f disk.File, high int64) (err error) {
		for low := int64(0); low < high && found.Ref != ref && err == nil; {
			index = (low + high) / 2
			if found, err = l.readNote(io.NewSectionReader(f, offsetOf(index), recordSize), day, index); found.Time < ref.Time {
				low = index + 1
			} else {
				high = index
			}
		}
		return err
	})
	return found, index, err
}

// Find returns a comment's address, or the zero Addr if it is not kept.
func (l *Log) Find(ref store.Ref) (netip.Addr, error) {
	found, _, err := l.search(ref)
	if found.Ref != ref {
		return netip.Addr{}, err
	}
	return found.Address, err
}

// each visits every record, oldest first, with the damage if it has any, until visit returns false.
func (l *Log) each(visit func(Note, error) bool) error {
	days, err := l.days()
	for more := true; len(days) > 0 && more && err == nil; days = days[1:] {
		err = l.read(days[0], func(f disk.File, count int64) error {
			records := bufio.NewReaderSize(io.NewSectionReader(f, offsetOf(0), count*recordSize), 64<<10)
			for index := int64(0); index < count && more; index++ {
				note, err := l.readNote(records, days[0], index)
				if err != nil && !disk.IsDamage(err) {
					return err
				}
				more = visit(note, err)
			}
			return nil
		})
	}
	return err
}

// Within visits the comments that came from a range, oldest first, until visit returns false. It passes over damaged records.
func (l *Log) Within(from netip.Prefix, visit func(store.Ref) bool) error {
	return l.each(func(note Note, _ error) bool { return !from.Contains(note.Address) || visit(note.Ref) })
}

// Check reads every record, and returns the first damage that it finds.
func (l *Log) Check() (damage error) {
	err := l.each(func(_ Note, err error) bool { damage = err; return err == nil })
	return errors.Join(err, damage)
}

package addresses

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/wire"
	"commentd/store"
)

// Inventory says which files there should be, by day since 1970, and what each should hold.
type Inventory map[int64]dayFile

// dayFile describes one file. The zero value stands for a day that has none.
type dayFile struct {
	count  int64
	sum    uint32     // of the notes' references, in order
	erased []store.ID // sorted; the slice is replaced and never changed
	// earlySince is the day from which a file of a day that is yet to come has been kept, or 0.
	earlySince int64
	// expired hides a file until it is removed. Another note of its day brings it back.
	expired bool
}

func (f dayFile) kept() bool { return f.count > 0 && !f.expired }

// add counts whole records.
func (f *dayFile) add(records []byte) {
	for record := range slices.Chunk(records, recordSize) {
		f.count, f.sum = f.count+1, wire.Checksum(f.sum, record[:store.RefSize])
	}
}

func compareIDs(a, b store.ID) int {
	return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Floor, b.Floor))
}

func (f dayFile) hasErased(id store.ID) bool {
	_, found := slices.BinarySearchFunc(f.erased, id, compareIDs)
	return found
}

func (v Inventory) days() []int64 { return slices.Sorted(maps.Keys(v)) }

// Inventory describes what has been written and has not expired. It holds on the disk after the next Sync.
func (l *Log) Inventory() Inventory {
	l.mu.Lock()
	defer l.mu.Unlock()
	v := maps.Clone(l.files)
	maps.DeleteFunc(v, func(_ int64, f dayFile) bool { return !f.kept() })
	return v
}

// Append encodes the inventory.
func (v Inventory) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(v)))
	for _, day := range v.days() {
		f := v[day]
		for _, n := range [...]int64{day, f.count, int64(f.sum), f.earlySince, int64(len(f.erased))} {
			dst = binary.AppendUvarint(dst, uint64(n))
		}
		for _, id := range f.erased {
			dst = binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, uint64(id.Slot)), uint64(id.Floor))
		}
	}
	return dst
}

// ReadInventory undoes Append.
func ReadInventory(r *wire.Reader[[]byte]) Inventory {
	v := Inventory{}
	for range r.Count() {
		day := int64(r.Uint())
		f := dayFile{count: int64(r.Uint()), sum: r.Uint32(), earlySince: int64(r.Uint())}
		for range r.Count() {
			f.erased = append(f.erased, store.ID{Slot: store.Slot(r.Fixed64()), Floor: r.Uint32()})
		}
		v[day] = f
	}
	return v
}

// Survey makes the inventory of a directory that has none, from the files as they are. All that
// is known is the last day, and how many notes it had.
func (l *Log) Survey(lastDay, lastCount int64) (Inventory, error) {
	v := Inventory{}
	names, err := l.fs.List(l.dir)
	for _, name := range names {
		stem, ours := strings.CutSuffix(name, suffix)
		date, malformed := time.Parse(time.DateOnly, stem)
		day := date.UnixMicro() / dayLength
		if !ours || malformed != nil || day > lastDay {
			continue
		}
		err = errors.Join(err, disk.With(l.fs, l.path(day), disk.Read, func(f disk.File) error {
			info, err := f.Stat()
			if err != nil {
				return err
			}
			count := lastCount
			if day < lastDay { // rounded up, so that a file which is empty or ends within a note is found short
				count = max(1, (info.Size()-wire.SignatureSize+recordSize-1)/recordSize)
			}
			v[day], err = surveyFile(f, count)
			return err
		}))
	}
	return v, err
}

func surveyFile(f disk.File, count int64) (file dayFile, err error) {
	records := bufio.NewReaderSize(io.NewSectionReader(f, offsetOf(0), count*recordSize), 64<<10)
	for record := make([]byte, recordSize); file.count < count; file.add(record) {
		if _, err := io.ReadFull(records, record); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			file.count = count
			break
		} else if err != nil {
			return file, err
		} else if note := DecodeNote(record); !note.Address.IsValid() && wire.Sealed(0, record) {
			file.erased = append(file.erased, note.ID)
		}
	}
	slices.SortFunc(file.erased, compareIDs)
	return file, nil
}

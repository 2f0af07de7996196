package store

import "runtime/debug"

// A stored page spends much of its time waiting for memory. These functions touch all that it will need
// beforehand, in loops so short that the waits overlap. They verify nothing and hold no lock, and what they
// find decides nothing: they return a sum only so that the compiler keeps the loads. Whatever is not mapped,
// or cannot be read, is left to readAt.

const cacheLine = 64

// ignoreFaults is deferred with the result of debug.SetPanicOnFault(true).
func ignoreFaults(wasOn bool) {
	debug.SetPanicOnFault(wasOn)
	_ = recover()
}

// mapped returns as much of an extent as is mapped.
func (m *mappedFile) mapped(x extent) []byte {
	all := m.current.Load()
	if all == nil || x.offset < 0 || x.offset >= int64(len(*all)) || x.length > maxRecordSize {
		return nil
	}
	return (*all)[x.offset:min(x.end(), int64(len(*all)))]
}

//go:norace
func touch(b []byte) (sum byte) {
	if len(b) == 0 {
		return 0
	}
	for i := 0; i < len(b); i += cacheLine {
		sum += b[i]
	}
	return sum + b[len(b)-1]
}

// prefetch touches some extents of one file.
func (m *mappedFile) prefetch(extents []extent) (sum byte) {
	defer ignoreFaults(debug.SetPanicOnFault(true))
	for _, x := range extents {
		sum += touch(m.mapped(x))
	}
	return sum
}

// prefetchComments touches one comment of each thread, which must be acquired or nil: first all their
// descriptions, then their entries, and then their records.
func prefetchComments(threads []*thread, ids []ID) (sum byte) {
	defer ignoreFaults(debug.SetPanicOnFault(true))
	places := make([][]byte, 0, readAtOnce)
	for i, t := range threads {
		var cell []byte
		if t != nil {
			cell = t.index.mapped(extent{entryOffset(ids[i].Floor), entrySize})
			sum += t.described.Load().touch()
		}
		places = append(places, cell)
	}
	for _, cell := range places {
		sum += touch(cell)
	}
	for i, cell := range places {
		if len(cell) == entrySize {
			places[i] = threads[i].data.mapped(peekRecord(cell))
		}
	}
	for _, record := range places {
		sum += touch(record)
	}
	return sum
}

// peekRecord returns where an entry says that its record is, even while the entry is being written.
//
//go:norace
func peekRecord(cell []byte) extent {
	copied := [entrySize]byte(cell)
	return decodeExtent(copied[4:])
}

func (d *described) touch() byte {
	if d == nil {
		return 0
	}
	sum := d.Key[0] + byte(d.State)
	for _, topic := range d.Topics {
		sum += byte(len(topic))
	}
	return sum
}

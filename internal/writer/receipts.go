package writer

import (
	"slices"
	"sync"
	"time"

	"commentd/internal/wire"
	"commentd/store"
)

const (
	receiptSize      = 40
	receiptLife      = int64(10 * time.Minute / time.Microsecond)
	maxReceipts      = 1_000_000
	receiptsPerChunk = 1024
)

// Retry identifies a post that may be sent more than once. The zero Retry is one that is not.
type Retry struct {
	Key  uint64 // a hash of the Idempotency-Key and of whom it belongs to
	Body uint64 // a hash of what was posted
}

// receipt remembers which comment a post became.
type receipt struct {
	Retry
	id   store.ID
	time int64
}

func (r receipt) append(dst []byte) []byte {
	for _, n := range [...]uint64{r.Key, r.Body, uint64(r.id.Slot), uint64(r.id.Floor), uint64(r.time)} {
		dst = le.AppendUint64(dst, n)
	}
	return dst
}

func readReceipt(r *wire.Reader[[]byte]) receipt {
	return receipt{
		Retry: Retry{Key: r.Fixed64(), Body: r.Fixed64()},
		id:    store.ID{Slot: store.Slot(r.Fixed64()), Floor: uint32(r.Fixed64())},
		time:  int64(r.Fixed64()),
	}
}

// receipts holds the recent ones, oldest first. They lie encoded in chunks that are only
// appended to, so a checkpoint can write them out while more arrive.
type receipts struct {
	chunks      [][]byte
	first, next uint64            // the numbers of the oldest, and of the next to come
	byKey       map[uint64]uint64 // to a number
	mu          sync.Mutex        // held by the writer while it changes byKey, and by others who read it

	staged []displaced // one for each of the newest, which belong to the batch that is being decided
}

// displaced is what a receipt's key led to before.
type displaced struct {
	number  uint64
	existed bool
}

func (rs *receipts) at(number uint64) receipt {
	chunk := rs.chunks[number/receiptsPerChunk-rs.first/receiptsPerChunk]
	r := wire.NewReader(chunk[number%receiptsPerChunk*receiptSize:])
	return readReceipt(&r)
}

// find gives the same answer however the commands fell into batches.
func (rs *receipts) find(key uint64, now int64) (receipt, bool) {
	number, ok := rs.byKey[key]
	if !ok || rs.next-number > maxReceipts {
		return receipt{}, false
	}
	r := rs.at(number)
	return r, now-r.time <= receiptLife
}

// has may be called from any goroutine.
func (rs *receipts) has(key uint64) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	_, known := rs.byKey[key]
	return known
}

// stage adds a receipt that discard takes back. It is entered at once, while find has left its place in the processor's cache.
func (rs *receipts) stage(r receipt) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	number, existed := rs.byKey[r.Key]
	rs.staged = append(rs.staged, displaced{number, existed})
	rs.add(r)
}

func (rs *receipts) discard() {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, before := range slices.Backward(rs.staged) {
		rs.next--
		if key := rs.at(rs.next).Key; before.existed {
			rs.byKey[key] = before.number
		} else {
			delete(rs.byKey, key)
		}
		last := len(rs.chunks) - 1
		if rs.chunks[last] = rs.chunks[last][:len(rs.chunks[last])-receiptSize]; len(rs.chunks[last]) == 0 {
			rs.chunks = rs.chunks[:last]
		}
	}
	rs.staged = rs.staged[:0]
}

// commit keeps the staged receipts, and forgets those that are too old or too many.
func (rs *receipts) commit(now int64) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.staged = rs.staged[:0]
	for rs.first < rs.next {
		oldest := rs.at(rs.first)
		if rs.next-rs.first <= maxReceipts && now-oldest.time <= receiptLife {
			return
		}
		if rs.byKey[oldest.Key] == rs.first {
			delete(rs.byKey, oldest.Key)
		}
		if rs.first++; rs.first%receiptsPerChunk == 0 {
			rs.chunks = slices.Delete(rs.chunks, 0, 1)
		}
	}
}

func (rs *receipts) add(r receipt) {
	if rs.byKey == nil {
		rs.byKey = map[uint64]uint64{}
	}
	if rs.next%receiptsPerChunk == 0 {
		rs.chunks = append(rs.chunks, make([]byte, 0, receiptsPerChunk*receiptSize))
	}
	last := &rs.chunks[len(rs.chunks)-1]
	*last, rs.byKey[r.Key] = r.append(*last), rs.next
	rs.next++
}

// snapshot returns the encoded receipts, in bytes that will not change.
func (rs *receipts) snapshot() [][]byte {
	chunks := slices.Clone(rs.chunks)
	if len(chunks) > 0 {
		chunks[0] = chunks[0][rs.first%receiptsPerChunk*receiptSize:]
	}
	return chunks
}

package writer

import (
	"github.com/cespare/xxhash/v2"

	"commentd/internal/storage/wire"
)

const placeSize = 40

// Place is how far a replica has applied a stream. It is durable together with what the commands
// did: it ends the last record of each batch, and is in the checkpoint. A single node's is zero.
type Place struct {
	Stream   uint64 // its id
	Sequence uint64 // of the last message
	Stored   int64  // when the stream stored that, in Unix nanoseconds
	Position uint64 // the last command that changed anything
	Digest   uint64 // of every record since the stream began
}

func (p Place) append(dst []byte) []byte {
	for _, n := range [...]uint64{p.Stream, p.Sequence, uint64(p.Stored), p.Position, p.Digest} {
		dst = le.AppendUint64(dst, n)
	}
	return dst
}

func readPlace(r *wire.Reader[[]byte]) Place {
	return Place{r.Fixed64(), r.Fixed64(), int64(r.Fixed64()), r.Fixed64(), r.Fixed64()}
}

// take moves on by one record.
func (p *Place) take(record []byte) {
	var digest xxhash.Digest
	digest.ResetWithSeed(p.Digest)
	_, _ = digest.Write(record) // which never fails
	p.Position, p.Digest = p.Position+1, digest.Sum64()
}

// Place returns the last that is durable, or that only messages which changed nothing have passed since.
func (w *Writer) Place() Place { return *w.place.Load() }

// Clock returns the tick of the last command, in Unix microseconds. With the position, it tells copies of a store apart.
func (w *Writer) Clock() (clock int64, err error) {
	err = w.inTurn(func() error { clock = w.clock; return nil })
	return clock, err
}

// EnterStream puts a replica before the first message of a stream.
func (w *Writer) EnterStream(stream uint64) error {
	return w.inTurn(func() error {
		w.moveTo(Place{Stream: stream, Position: w.queue.Last()})
		return nil
	})
}

// moveTo also makes a checkpoint due, as there may be no record to hold the place.
func (w *Writer) moveTo(p Place) {
	w.place.Store(&p)
	w.checkpoints.queued += placeSize
}

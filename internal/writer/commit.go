package writer

import (
	"cmp"
	"runtime"
	"time"

	"commentd/internal/settings"
	"commentd/store"
)

// A batch ends when nobody else is waiting, or at one of these.
const (
	maxBatchCommands = 4096
	maxBatchBytes    = 4 << 20
	maxBatchThreads  = 2048
)

const lingerFor = 10 * time.Millisecond

// turn is what a command may use while it is decided.
type turn struct {
	*store.Batch
	now      time.Time
	parsed   **settings.Settings // the writer's
	receipts *receipts
	receipt  *receipt // set by a command that may be retried
}

// commit takes a batch, starting with first, from decision to answer.
func (w *Writer) commit(first *request) {
	if first.patient {
		w.linger()
	}
	// Let requests that are ready to run join the batch, rather than wait out its sync.
	runtime.Gosched()
	w.awaitRoom()
	w.checkSpace()

	batch, clock := w.store.Begin(), w.clock
	var requests []*request
	var records [][]byte
	for r := first; r != nil; r = w.nextWaiting() {
		requests = append(requests, r)
		if rec := w.decide(batch, r, w.queue.Last()+uint64(len(records))+1); rec != nil {
			records = append(records, rec)
		}
		if bytes, threads := batch.Size(); len(requests) == maxBatchCommands || bytes >= maxBatchBytes || threads >= maxBatchThreads {
			break
		}
	}

	w.committed = time.Now()
	var err error
	if len(records) == 0 {
		batch.Discard()
	} else if err = w.log(records); err != nil {
		batch.Discard()
		w.clock, w.settings = clock, nil
		w.receipts.discard()
	} else {
		w.receipts.commit(w.clock)
		w.unapplied = batch
		err = w.apply()
	}
	if err != nil {
		w.setFault(err)
	}
	for _, r := range requests {
		if err != nil {
			r.err = w.fault // even a refusal may rest on a command that did not happen
		}
		close(r.done)
	}
}

// linger lets a trickle of votes share a sync, unless a moderator is waiting. Each sync takes
// processor time from the readers, and nobody notices a vote's answer coming a moment later.
func (w *Writer) linger() {
	if len(w.others) == 0 {
		time.Sleep(lingerFor - time.Since(w.committed))
	}
}

// decide returns a command's queue record, or nil if it changes nothing.
func (w *Writer) decide(batch *store.Batch, r *request, position uint64) []byte {
	if r.err = cmp.Or(w.fault, w.checkpoints.overdue); r.grows {
		r.err = cmp.Or(r.err, w.lowOnSpace)
	}
	if r.err != nil {
		return nil
	}
	clock := max(w.clock+1, r.time.UnixMicro())
	t := turn{Batch: batch, now: time.UnixMicro(clock).UTC(), parsed: &w.settings, receipts: &w.receipts}
	var events []byte
	if events, r.err = batch.Command(position, func() error { return r.decide(&t) }); len(events) == 0 {
		return nil
	}
	w.clock = clock
	if t.receipt != nil {
		w.receipts.stage(*t.receipt)
	}
	return record{time: clock, receipt: t.receipt, events: events}.encode()
}

func (w *Writer) log(records [][]byte) error {
	start := time.Now()
	if err := w.queue.Append(records); err != nil {
		return err
	}
	w.metrics.appendSeconds.Observe(time.Since(start).Seconds())
	w.metrics.batchCommands.Observe(float64(len(records)))
	for _, rec := range records {
		w.checkpoints.queued += int64(len(rec))
	}
	return nil
}

// apply puts the unapplied batch into the store. If that fails, the batch is kept for heal.
func (w *Writer) apply() error {
	changes, err := w.unapplied.Apply()
	if err != nil {
		return err
	}
	w.unapplied = nil
	w.applied.Store(w.queue.Last())
	if w.opts.Applied != nil {
		w.opts.Applied(changes)
	}
	return nil
}

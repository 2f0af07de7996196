package writer

import (
	"fmt"
	"time"
)

// Ticket is a command that the writer has taken. Wait must be called, once.
// Once that has succeeded, the writer has finished with both the ticket and the command.
type Ticket[R any] struct {
	request
	command  command[R]
	result   R
	proposal *Proposal       // on a replica, in place of request and result
	late     <-chan struct{} // nil if there is no time limit
	writer   *Writer
}

// start hands a command in, without waiting.
func (k *Ticket[R]) start(w *Writer, how manner, now time.Time, c command[R]) error {
	k.command, k.writer = c, w
	if !how.bulk {
		k.late = w.deadlines.after(w.opts.Patience)
	}
	if w.opts.Propose != nil {
		k.proposal = newProposal(how, now, c)
		return w.propose(k.proposal)
	}
	k.request = request{time: now, reader: how.reader, grows: how.grows, patient: how.patient, decider: k}
	return w.enqueue(&k.request)
}

func (k *Ticket[R]) decide(t *turn) (err error) {
	k.result, err = k.command.decide(t)
	return err
}

// Wait returns once the command is durable and shows in every read.
func (k *Ticket[R]) Wait() (*R, error) {
	r := &k.request
	if k.proposal != nil {
		r = &k.proposal.request
		defer k.writer.retire(k.proposal)
	}
	if err := k.writer.await(r, k.late); err != nil {
		return nil, err
	} else if k.proposal != nil {
		k.result = k.proposal.result.(R)
	}
	return &k.result, nil
}

// await prefers an answer that has come, however late it is asked for. After an error, the caller must not
// look at anything that decide writes to.
func (w *Writer) await(r *request, late <-chan struct{}) error {
	if !r.done.await(late) {
		return fmt.Errorf("%w: no answer within %s", ErrBusy, w.opts.Patience)
	}
	return r.err
}

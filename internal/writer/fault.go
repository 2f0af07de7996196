package writer

import (
	"cmp"
	"fmt"
	"log/slog"
	"syscall"
)

// setFault refuses every command from now until heal succeeds. Reads are not affected.
func (w *Writer) setFault(err error) {
	w.fault = fmt.Errorf("%w: %w", ErrStorage, err)
	w.publishTrouble()
}

// heal tries to finish or redo whatever failed.
func (w *Writer) heal() {
	if w.fault == nil {
		return
	}
	if err := w.redo(); err != nil {
		w.setFault(err)
		return
	}
	w.fault = nil
	w.publishTrouble()
}

func (w *Writer) redo() error {
	if err := w.queue.Repair(); err != nil {
		return err
	}
	if w.unapplied != nil {
		if err := w.apply(); err != nil {
			return err
		}
	}
	if w.checkpoints.writesLost {
		if err := w.replay(func(record, int) {}); err != nil {
			return err
		}
		w.checkpoints.writesLost = false
	}
	return nil
}

// checkSpace keeps a reserve for checkpoints and for the moderators.
func (w *Writer) checkSpace() {
	free, err := w.opts.FS.Free(w.dir)
	if err == nil && free < w.opts.ReserveBytes {
		err = fmt.Errorf("%d MiB are free and the reserve is %d MiB: %w", free>>20, w.opts.ReserveBytes>>20, syscall.ENOSPC)
	}
	if w.lowOnSpace = nil; err != nil {
		w.lowOnSpace = fmt.Errorf("%w: %w", ErrStorage, err)
	}
	w.publishTrouble()
}

func (w *Writer) publishTrouble() {
	switch trouble, was := cmp.Or(w.fault, w.lowOnSpace, w.checkpoints.overdue), w.Ready(); {
	case trouble != nil:
		if w.trouble.Store(new(trouble)); was == nil {
			slog.Error("refusing writes", "error", trouble)
		}
	case was != nil:
		w.trouble.Store(nil)
		slog.Info("taking writes again")
	}
}

package writer

import (
	"time"
)

// command is a request to change something. It is plain data, which carries the time and every
// verdict that depends on the clock, the network or a model. Each type is one of the kinds.
type command[R any] interface {
	decide(*turn) (R, error)
}

// manner is how a command waits for the writer.
type manner struct {
	reader  bool // it takes the readers' line, and not the staff's
	grows   bool
	patient bool
	bulk    bool // it waits for its answer without a time limit
}

var (
	asReader = manner{reader: true, grows: true}
	asStaff  = manner{}
	inBulk   = manner{grows: true, bulk: true}
)

// run returns once a command is durable and shows in every read.
func run[R any](w *Writer, how manner, now time.Time, c command[R]) (none R, err error) {
	ticket := new(Ticket[R])
	if err := ticket.start(w, how, now, c); err != nil {
		return none, err
	}
	result, err := ticket.Wait()
	if err != nil {
		return none, err
	}
	return *result, nil
}

// nothing is the result of a command that has none.
type nothing = struct{}

func failure[R any](_ R, err error) error { return err }

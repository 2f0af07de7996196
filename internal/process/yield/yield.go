// Package yield lets a goroutine go behind the connections that have something to read.
//
// runtime.Gosched goes only behind goroutines that are awake: a busy Go program does not ask the kernel for
// more until those have run. A short sleep lasts a millisecond if there are none. So a Yielder makes a pipe
// readable and waits for it, and the kernel reports that in its turn.
package yield

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Yielder belongs to one goroutine.
type Yielder struct {
	in, out *os.File
	poller  syscall.RawConn // of in
}

// New returns a Yielder, which holds two descriptors until Close.
func New() (*Yielder, error) {
	in, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	poller, err := in.SyscallConn()
	return &Yielder{in, out, poller}, err
}

// ToNetwork returns once the connections that are ready have had a turn, which is at once if a processor is
// free. It reports false if the deadline came first.
func (y *Yielder) ToNetwork(deadline time.Time) bool {
	if y.in.SetReadDeadline(deadline) != nil {
		return false
	}
	woken := false
	err := y.poller.Read(func(fd uintptr) (done bool) {
		if done, woken = woken, true; !done {
			var last [1]byte
			_, _ = syscall.Read(int(fd), last[:]) // the first time there is none
			_, _ = y.out.Write(last[:])           // should it fail, the deadline comes
		}
		return done
	})
	runtime.Gosched() // for those that were woken together with this one
	return err == nil
}

// Close releases the descriptors.
func (y *Yielder) Close() error { return errors.Join(y.in.Close(), y.out.Close()) }

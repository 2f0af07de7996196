package api

import (
	"errors"
	"log/slog"
	"net"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 16384
	// reservedFiles is what the queue, the state table and the cold reads may have open.
	reservedFiles = 256
)

// guard keeps a crowd from using up the descriptors that the store needs. Those over the limit
// wait in the kernel's backlog.
func guard(listener net.Listener) (net.Listener, error) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return nil, err
	}
	available := int(min(files.Cur, maxConnections+reservedFiles))
	return netutil.LimitListener(patientListener{listener}, max(available-reservedFiles, available/2)), nil
}

// patientListener waits out a shortage, on which fasthttp would stop serving.
type patientListener struct{ net.Listener }

func (l patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if errno, _ := errors.AsType[syscall.Errno](err); !errno.Temporary() && errno != syscall.ENOBUFS && errno != syscall.ENOMEM {
			return conn, err
		}
		slog.Warn("cannot accept connections for now", "error", err)
		time.Sleep(250 * time.Millisecond)
	}
}

package socket_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"commentd/internal/process/socket"
	. "commentd/internal/testutil/testbed"
)

func pair(t *testing.T) (*socket.Conn, *net.TCPConn) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	peer := Must(net.Dial("tcp", listener.Addr().String())).(*net.TCPConn)
	ours := Must(socket.New(Must(listener.Accept()).(*net.TCPConn)))
	t.Cleanup(func() { _ = errors.Join(listener.Close(), peer.Close(), ours.Close()) })
	return ours, peer
}

// plenty is more than the kernel buffers.
func plenty() []byte {
	data := make([]byte, 32<<20)
	Must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func TestBytesGoBothWaysAtOnce(t *testing.T) {
	ours, peer := pair(t)
	sent := plenty()
	go func() { Must(io.Copy(peer, peer)); OK(peer.Close()) }()
	go func() { Must(ours.Write(sent)); OK(ours.Conn.(*net.TCPConn).CloseWrite()) }()
	Equal(t, "the echo is whole", bytes.Equal(Must(io.ReadAll(ours)), sent), true)
}

func TestWriteNowStopsWhereTheKernelIsFull(t *testing.T) {
	ours, peer := pair(t)
	data := plenty()
	n := Must(ours.WriteNow(data))
	Equal(t, "a part was written", n > 0 && n < len(data), true)
	OK(ours.Close())
	Equal(t, "that part arrives", bytes.Equal(Must(io.ReadAll(peer)), data[:n]), true)
}

func TestReadNowTakesWhatHasArrivedAndLeavesTheEndToRead(t *testing.T) {
	ours, peer := pair(t)
	room := make([]byte, 8)
	Equal(t, "bytes before any are sent", Must(ours.ReadNow(room)), 0)
	Must(peer.Write([]byte("ab")))
	OK(peer.Close())
	Must(ours.Read(room[:1]))
	Equal(t, "the rest", string(room[:Must(ours.ReadNow(room))]), "b")
	Equal(t, "bytes at the end", Must(ours.ReadNow(room)), 0)
	_, err := ours.Read(room)
	Equal(t, "Read reports the end", errors.Is(err, io.EOF), true)
}

func TestFailuresAreThoseOfPackageNet(t *testing.T) {
	for _, failure := range []struct {
		cause       func(ours *socket.Conn, peer *net.TCPConn) error
		read, write error
	}{
		{func(ours *socket.Conn, _ *net.TCPConn) error { return ours.Close() }, net.ErrClosed, net.ErrClosed},
		{func(ours *socket.Conn, _ *net.TCPConn) error {
			return ours.SetDeadline(time.Now().Add(10 * time.Millisecond))
		}, os.ErrDeadlineExceeded, os.ErrDeadlineExceeded},
		{func(_ *socket.Conn, peer *net.TCPConn) error {
			return errors.Join(peer.SetLinger(0), peer.Close())
		}, syscall.ECONNRESET, syscall.EPIPE},
	} {
		ours, peer := pair(t)
		OK(failure.cause(ours, peer))
		if n, err := ours.Read(make([]byte, 1)); n != 0 || !errors.Is(err, failure.read) {
			t.Errorf("read %d bytes and %v, want %v", n, err, failure.read)
		}
		if n, err := ours.Write([]byte{0}); n != 0 || !errors.Is(err, failure.write) {
			t.Errorf("wrote %d bytes and %v, want %v", n, err, failure.write)
		}
	}
}

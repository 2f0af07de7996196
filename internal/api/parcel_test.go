package api

import (
	"io"
	"net"
	"testing"

	. "commentd/internal/testutil/testbed"
)

func TestAParcelKeepsItsOrderWhenRoomAppearsBetweenWrites(t *testing.T) {
	l := Must(guard(Must(net.Listen("tcp", "127.0.0.1:0")), Options{MaxConnections: 1}))
	reader := Must(net.Dial("tcp", l.Addr().String()))
	p := parcel{to: Must(l.accept())}
	defer func() { OK(reader.Close()); OK(p.to.Close()); OK(l.Close()) }()

	written := 0
	for len(p.rest) == 0 {
		written += Must(p.Write(make([]byte, 1<<16)))
	}
	kept := len(p.rest)
	Must(io.CopyN(io.Discard, reader, int64(written-kept)))
	Must(p.Write([]byte("later")))
	Equal(t, "what follows the part that was kept", string(p.rest[kept:]), "later")
}

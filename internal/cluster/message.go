package cluster

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The stream's messages are described in docs/formats/stream.md.

// What a message's body is.
const (
	ofCommands = 1
	// Commands that are too large for a message travel as parts, and then as a list of the parts' sequence numbers.
	ofPart = 2
	ofList = 3
)

const headSize = 17

var le = binary.LittleEndian

// ticket says who is waiting for a message: a process, and its count of messages. It is zero if nobody is.
type ticket struct{ instance, number uint64 }

func appendHead(dst []byte, kind byte, t ticket) []byte {
	return le.AppendUint64(le.AppendUint64(append(dst, kind), t.instance), t.number)
}

// message is one that the stream has stored.
type message struct {
	sequence uint64
	stored   int64
	kind     byte // 0 if it is too short to have one
	ticket
	body []byte
}

// readMessage takes a message that NATS has republished, or has given when asked.
func readMessage(raw *nats.Msg) (m message, err error) {
	if m.sequence, err = strconv.ParseUint(raw.Header.Get(jetstream.SequenceHeader), 10, 64); err != nil {
		return m, fmt.Errorf("a message's sequence number: %w", err)
	}
	stored, err := time.Parse(time.RFC3339Nano, raw.Header.Get(jetstream.TimeStampHeaer))
	if m.stored = stored.UnixNano(); len(raw.Data) >= headSize {
		m.kind, m.ticket, m.body = raw.Data[0], ticket{le.Uint64(raw.Data[1:]), le.Uint64(raw.Data[9:])}, raw.Data[headSize:]
	}
	return m, err
}

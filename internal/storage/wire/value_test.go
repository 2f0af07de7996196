package wire_test

import (
	"encoding/json"
	"net/netip"
	"testing"
	"time"

	"commentd/internal/storage/wire"
	. "commentd/internal/testutil/testbed"
)

type awkward struct {
	Text          string
	Small         int8
	Large         uint64
	Yes           bool
	Never, Far    time.Time
	Address       netip.Addr
	Range, NoNet  netip.Prefix
	Blank, Absent *string
	Cleared       *[]string
	Empty, None   []string
	Raw           map[string]json.RawMessage
	Later         bool `since:"2"`
	Nested        []struct{ A, B uint32 }
}

var sample = awkward{
	Text: "支持\xff\x00", Small: -1, Large: 1<<64 - 1, Yes: true, Far: time.Date(12345, 1, 2, 3, 4, 5, 6, time.UTC),
	Address: netip.MustParseAddr("::ffff:192.0.2.1"), Range: netip.MustParsePrefix("2001:db8::/32"),
	Blank: new(""), Cleared: new([]string(nil)), Empty: []string{},
	Raw: map[string]json.RawMessage{"a": []byte(" { } "), "b": {}, "c": nil}, Later: true, Nested: []struct{ A, B uint32 }{{1, 2}, {}},
}

func decoded(encoded []byte, version int) (got awkward, err error) {
	r := wire.NewReader(encoded)
	wire.ReadValue(&r, &got, version)
	return got, r.Err()
}

func TestAValueComesBackExactlyButForFieldsOfLaterVersions(t *testing.T) {
	Equal(t, "version 2", Must(decoded(wire.AppendValue(nil, &sample, 2), 2)), sample)
	earlier := sample
	earlier.Later = false
	Equal(t, "version 1", Must(decoded(wire.AppendValue(nil, &sample, 1), 1)), earlier)
}

func TestAValueThatIsCutShortIsMalformed(t *testing.T) {
	encoded := wire.AppendValue(nil, &sample, 2)
	for length := range encoded {
		_, err := decoded(encoded[:length], 2)
		Equal(t, "the error", err, wire.ErrMalformed)
	}
}

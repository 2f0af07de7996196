package writer

import (
	"bytes"
	"maps"
	"testing"
)

func TestADiscardedBatchLeavesTheReceiptsAsTheyWere(t *testing.T) {
	for _, kept := range []int{0, 1, receiptsPerChunk - 1, receiptsPerChunk} {
		var rs receipts
		for key := range uint64(kept) {
			rs.stage(receipt{Retry: Retry{Key: key, Body: 1}})
		}
		rs.commit(0)
		keys, stored := maps.Clone(rs.byKey), bytes.Join(rs.snapshot(), nil)

		for key := range uint64(3 * receiptsPerChunk) { // some keys are those of earlier receipts, and some come twice
			rs.stage(receipt{Retry: Retry{Key: key % 2000, Body: 2}})
		}
		if r, found := rs.find(0, 0); !found || r.Body != 2 {
			t.Errorf("after %d: the batch's own receipt gives %+v, %t", kept, r, found)
		}
		rs.discard()
		if !maps.Equal(rs.byKey, keys) || !bytes.Equal(bytes.Join(rs.snapshot(), nil), stored) {
			t.Errorf("after %d: the receipts have changed", kept)
		}
		rs.stage(receipt{Retry: Retry{Key: 9999, Body: 3}})
		if r, found := rs.find(9999, 0); !found || r.Body != 3 {
			t.Errorf("after %d: the next receipt gives %+v, %t", kept, r, found)
		}
	}
}

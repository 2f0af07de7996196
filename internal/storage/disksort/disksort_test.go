//go:build !race

package disksort_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"commentd/internal/storage/disksort"
	. "commentd/internal/testutil/testbed"
)

// This has one goroutine, so the race detector would only slow it.
func TestRecordsComeBackInOrderHoweverLittleMemoryThereIs(t *testing.T) {
	for _, memory := range []int{1, 300, 10_000, 0} { // three levels, two, one and none
		s, rng := disksort.Sorter{Dir: t.TempDir(), Memory: memory}, Seeded(1)
		var want, got []string
		for i := range 17_000 {
			key := strings.Repeat("k", rng.IntN(20)) + fmt.Sprint(rng.IntN(100), "\x00", i)
			value := strings.Repeat("v", rng.IntN(9))
			OK(s.Add([]byte(key), []byte(value)))
			want = append(want, key+" "+value)
		}
		Equal(t, "files with a name", len(Must(os.ReadDir(s.Dir))), 0)
		OK(s.Each(func(key, value []byte) error {
			got = append(got, string(key)+" "+string(value))
			return nil
		}))
		OK(s.Close())
		slices.Sort(want)
		Equal(t, fmt.Sprint("in order, with memory ", memory), slices.Equal(got, want), true)
	}
}

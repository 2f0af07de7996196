package store

import "testing"

// A thread with four levels is too large to build, so this checks the layout by itself.
func TestEachTableFollowsTheFirstGroupThatItTallies(t *testing.T) {
	for level := 1; level <= levels; level++ {
		for _, first := range []uint32{0, fanOut, 3 * fanOut} {
			if uint64(first+1)*uint64(groupSize(level)) > maxFloors {
				continue
			}
			floor := (first + 1) * groupSize(level)
			if got, want := tallyOffset(level, first), entryOffset(floor)+entrySize; got != want {
				t.Errorf("level %d, group %d: the table starts at %d, want %d", level, first, got, want)
			}
			if got, want := tallyOffset(level, first+fanOut-1)+tallySize, entryOffset(floor+1); got != want {
				t.Errorf("level %d, group %d: the table ends at %d, want %d", level, first, got, want)
			}
		}
	}
}

//go:build !race

package store_test

import (
	"math/rand/v2"
	"testing"

	"commentd/store"
)

// This has one goroutine, so the race detector would only make it ten times slower.
func TestPagesMatchTheModelWithThreeLevelsOfTallies(t *testing.T) {
	const floors = 64*64*64 + 5000
	s := open(t, store.Options{ExactPages: exactPages})
	m := build(s, floors, func(f uint32) bool { return f%5 != 0 && (f < 9000 || f > 200_000) })
	m.compare(s, floors, rand.New(rand.NewPCG(3, 4)))
	s.files()
}

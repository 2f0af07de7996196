package pages

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"commentd/store"
)

func TestAPenWritesIDsAsTheStoreDoes(t *testing.T) {
	const slot = 0x0123456789abcdef
	p := penFor(slot)
	for _, around := range []uint32{150, 1000, 100_000, 1 << 30, math.MaxUint32 - 150, 150} {
		for step := range uint32(301) {
			for _, floor := range []uint32{around - 150 + step, around + 150 - step, around + 150 - step} {
				if got, want := string(p.appendID([]byte("["), floor)), "["+(store.ID{Slot: slot, Floor: floor}).String(); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	}
}

func TestAPenWritesTimesAsPackageTimeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, year := range []int{-1, 0, 1, 1969, 1970, 2024, 10_000} {
		var p pen
		newYear := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).In(time.FixedZone("", 8*3600))
		for range 5000 {
			unit := []time.Duration{1, time.Microsecond, 10 * time.Millisecond, time.Second, 7 * time.Minute, time.Hour}[rng.IntN(6)]
			at := newYear.Add(time.Duration(rng.IntN(401)-200) * unit)
			if got, want := string(p.appendTime([]byte("0"), at)), "0"+at.UTC().Format(time.RFC3339Nano); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

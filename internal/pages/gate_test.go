package pages

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// occupy takes a place at the gate until the returned function is called.
func occupy(t *testing.T, g *gate) (release func()) {
	held := make(chan struct{})
	go func() {
		if err := g.pass(false, func() error { <-held; return nil }); err != nil {
			t.Error(err)
		}
	}()
	synctest.Wait()
	return func() { close(held); synctest.Wait() }
}

func TestTheGateAdmitsUrgentReadsFirstAndTheRestInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &gate{free: 1, patience: time.Second}
		release := occupy(t, g)
		var order []int
		var readers sync.WaitGroup
		for i, urgent := range []bool{false, true, false, true} {
			readers.Go(func() {
				if err := g.pass(urgent, func() error { order = append(order, i); return nil }); err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		if g.waiting() != 4 {
			t.Errorf("%d are waiting, want 4", g.waiting())
		}
		release()
		if readers.Wait(); !slices.Equal(order, []int{1, 3, 0, 2}) {
			t.Errorf("they passed in the order %v", order)
		}
	})
}

func TestAReadThatWaitsTooLongIsRefusedAndLeavesTheLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &gate{free: 2, patience: time.Second}
		for range 2 {
			first, second := occupy(t, g), occupy(t, g)
			if err := g.pass(true, func() error { return nil }); !errors.Is(err, ErrBusy) || g.waiting() != 0 {
				t.Errorf("got %v, and %d are waiting", err, g.waiting())
			}
			first()
			second()
		}
	})
}

func TestAReadThatPanicsGivesBackItsPlace(t *testing.T) {
	g := &gate{free: 1}
	defer func() {
		if recover() == nil || g.free != 1 {
			t.Errorf("%d places are free", g.free)
		}
	}()
	_ = g.pass(false, func() error { panic("a bug") })
}

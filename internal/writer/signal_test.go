package writer

import "testing"

func TestAnAnswerThatHasComeIsNeverLate(t *testing.T) {
	past := make(chan struct{})
	close(past)
	for range 100 { // a select among ready channels picks at random
		var r request
		r.done.give()
		if err := new(Writer).await(&r, past); err != nil {
			t.Fatal(err)
		}
	}
}

func TestASignalMayComeAfterItsWaiterHasGone(t *testing.T) {
	past := make(chan struct{})
	close(past)
	var s signal
	for wait := range 2 {
		if s.await(past) {
			t.Errorf("wait %d saw it before it was given", wait)
		}
	}
	if s.give(); !s.await(past) {
		t.Error("a later wait missed it")
	}
}

func TestASignalThatRacesItsWaiterArrivesWithWhatWasWrittenBeforeIt(t *testing.T) {
	type message struct {
		signal
		number int
	}
	messages := make(chan *message)
	defer close(messages)
	go func() {
		for m := range messages {
			m.number++
			m.give()
		}
	}()
	for i := range 20_000 {
		m := &message{number: i}
		if messages <- m; !m.await(nil) || m.number != i+1 {
			t.Fatalf("message %d came back as %d", i, m.number)
		}
	}
}

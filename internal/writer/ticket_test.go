package writer

import "testing"

func TestAnAnswerThatHasComeIsNeverLate(t *testing.T) {
	past := make(chan struct{})
	close(past)
	for range 100 { // a select among ready channels picks at random
		if err := new(Writer).await(&request{done: past}, past); err != nil {
			t.Fatal(err)
		}
	}
}

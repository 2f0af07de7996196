package spam_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"commentd/internal/moderation/spam"
	. "commentd/internal/testutil/testbed"
	"commentd/internal/text/fold"
)

const advert = "在家就能做的兼职，每天两小时轻松赚钱，详情请加 WeChat 咨询"

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func TestALongTextIsPastedFromItsThirdThread(t *testing.T) {
	var r spam.Repeats
	Equal(t, "first", r.Pasted(fold.New(advert), "a", noon), false)
	Equal(t, "second", r.Pasted(fold.New(strings.ToUpper(advert)+"!!"), "b", noon), false)
	Equal(t, "the first again", r.Pasted(fold.New(advert), "a", noon), false)
	Equal(t, "third", r.Pasted(fold.New(strings.ReplaceAll(advert, "，", " \u200b")), "c", noon.Add(50*time.Minute)), true)
	Equal(t, "another text", r.Pasted(fold.New(advert+"吧"), "d", noon.Add(50*time.Minute)), false)
	Equal(t, "once two have expired", r.Pasted(fold.New(advert), "d", noon.Add(70*time.Minute)), false)
	Equal(t, "three within the hour", r.Pasted(fold.New(advert), "e", noon.Add(80*time.Minute)), true)
}

func TestShortTextsAndSingleThreadsAreNeverPasted(t *testing.T) {
	var r spam.Repeats
	for i := range 1000 {
		thread := fmt.Sprint(i)
		if r.Pasted(fold.New("支持"), thread, noon) || r.Pasted(fold.New("支持"+strings.Repeat("！", 30)), thread, noon) || r.Pasted(fold.New(advert), "one", noon) {
			t.Fatalf("post %d is called pasted", i)
		}
	}
}

func TestASpreadingTextOutlastsAFloodOfOthers(t *testing.T) {
	var r spam.Repeats
	r.Pasted(fold.New(advert), "a", noon)
	r.Pasted(fold.New(advert), "b", noon)
	for i := range 200_000 {
		if r.Pasted(fold.New(fmt.Sprintf("%048d", i)), "c", noon.Add(time.Minute)) {
			t.Fatalf("new text %d is called pasted", i)
		}
	}
	Equal(t, "third", r.Pasted(fold.New(advert), "c", noon.Add(time.Minute)), true)
}

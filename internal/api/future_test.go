package api_test

import (
	"testing"
	"time"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
	"commentd/internal/writer"
	"commentd/store"
)

func TestModeratorsListsTakeCommentsOfTheFutureForTheOldest(t *testing.T) {
	s := newSite(t)
	for text, days := range map[string]int{"tomorrow": 1, "next year": 365, "yesterday": -1, "today": 0} {
		Must(s.node.Writer.Import(&writer.Import{Time: time.Now(), Comments: []writer.ImportedComment{{
			Thread: store.Thread{Key: "story"},
			Comment: store.Comment{
				Time: time.Now().AddDate(0, 0, days), Text: text, Status: store.Pending,
				Author: store.Author{ID: "ann", Kind: store.Guest}, Origin: store.Origin{Source: "old", ID: text},
			},
		}}}))
	}
	s.settle()
	newest, oldest := []string{"today", "yesterday", "next year", "tomorrow"}, []string{"tomorrow", "next year", "yesterday", "today"}
	date := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	for query, want := range map[string][]string{
		"order=newest": newest, "author=ann&order=newest": newest, "status=pending&order=newest": newest,
		"order=oldest": oldest, "status=pending&order=oldest": oldest,
		"order=newest&until=" + date(30): {"today", "yesterday", "tomorrow"},
		"order=oldest&since=" + date(30): {"next year"},
	} {
		for _, size := range []string{"1", "2", "3", "10"} {
			var texts []string
			for cursor, more := "", true; more && len(texts) <= len(want); {
				page := Must(client.Call[client.Page](s.admin, "GET", "/api/v1/admin/comments?"+query+"&size="+size+"&cursor="+cursor, nil))
				texts, cursor, more = append(texts, textsOf(page.Comments)...), page.Next, page.Next != ""
			}
			Equal(t, query+" in pages of "+size, texts, want)
		}
	}
}

package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

func TestAFlippedBitThatACompactionMeetsRefusesWritesAndHangsNothing(t *testing.T) {
	t.Parallel()
	d := serve(t, t.TempDir())
	checkpoint := func() outcome { return run("commentd", "pack", "--data", d.dir, "--older-than", "24h") }
	// A list that is then replaced fills a file with blocks that only a compaction reads.
	var words []string
	for rng := Seeded(1); len(words) < 4000; {
		words = append(words, fmt.Sprint("w", rng.Uint64()))
	}
	Must(client.Call[any](d.admin(), "PUT", "/api/v1/admin/words", map[string]any{"block": words}))
	checkpoint().expect(t, 0)
	for _, path := range Must(filepath.Glob(filepath.Join(d.dir, "state", "*.sst"))) {
		if content := Must(os.ReadFile(path)); len(content) > 20_000 {
			content[len(content)/2] ^= 1
			OK(os.WriteFile(path, content, 0o600))
		}
	}

	acknowledged := 0
	for ; d.readiness() == ""; checkpoint() {
		_, _ = client.Call[any](d.admin(), "PUT", "/api/v1/admin/words", map[string]any{"block": words[acknowledged:][:1]}) // the fault may have come
		if _, err := d.Post(client.Draft{Thread: "story", Text: fmt.Sprint("comment ", acknowledged)}); err == nil {
			acknowledged++
		}
		if acknowledged == 30 {
			t.Fatal("the damage goes unnoticed")
		}
	}
	Contains(t, "/readyz", d.readiness(), "503 storage", "state table is damaged")
	Contains(t, "the metrics", string(Must(d.admin().Do("GET", "/metrics", nil)).Body), "commentd_ready 0\n")
	_, err := d.Post(client.Draft{Thread: "story", Text: "refused"})
	Contains(t, "the answer to a post", fmt.Sprint(err), "503 storage")
	Equal(t, "comments", len(Must(d.All("story"))), acknowledged)
	Equal(t, "mentions in the log", strings.Count(d.Log(), "a table is damaged"), 1)
	Contains(t, "the end of the daemon", fmt.Sprint(d.Stop()), "exit status 1")
	Contains(t, "the log", d.Log(), "nothing is lost")
	Equal(t, "comments after a restart", len(Must(serve(t, d.dir).All("story"))), acknowledged)
}

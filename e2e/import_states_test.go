package e2e_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

const (
	unpublishedSample = "../internal/transfer/importer/testdata/wordpress-unpublished.xml"
	deletedSample     = "../internal/transfer/importer/testdata/disqus-closed-and-deleted.xml"
)

func TestADryRunCountsAndListsHiddenAndClosedThreads(t *testing.T) {
	run("commentd", "import", "--data", t.TempDir(), "--dry-run", unpublishedSample, deletedSample).expect(t, 0,
		"threads hidden at their source: 3\n", "threads closed at their source: 2\n",
		"  hidden  https://news.example/withdrawn\n", "  closed  https://news.example/wp-closed\n")
}

func TestNoRouteShowsAnUnpublishedArticleAfterAnImport(t *testing.T) {
	const draft = "https://news.example/?p=2"
	d, thread := serve(t, t.TempDir()), url.QueryEscape(draft)
	d.administer("PUT", "threads", object{"thread": draft, "topics": []string{"news"}})
	guest := Must(d.Guest())
	own := Must(guest.Post(client.Draft{Thread: draft, Name: "Reader", Text: "posted here"}))
	recent := strings.ReplaceAll(string(Must(os.ReadFile(unpublishedSample))), "2020-01-02 00:00:00", time.Now().UTC().Format(time.DateTime))
	run("commentd", "import", "--data", d.dir, writeFile(t, "published.xml", strings.Replace(recent, ">draft<", ">publish<", 1))).expect(t, 0)
	imported := Must(d.All(draft))[0].ID
	shows := func(path string) bool {
		body := string(Must(guest.Do("GET", path, nil)).Body)
		return strings.Contains(body, "Unpublished again") || strings.Contains(body, "Under a draft")
	}
	paths := []string{
		"/api/v1/comments?thread=" + thread, "/api/v1/comments?topic=news", "/api/v1/rankings", "/html/comments?thread=" + thread,
		"/api/v1/comments/" + imported, "/api/v1/comments/" + own.ID,
	}
	for _, path := range paths {
		Eventually(t, path+" shows the published article", func() bool { return shows(path) })
	}

	run("commentd", "import", "--data", d.dir, writeFile(t, "draft.xml", recent)).expect(t, 0, "threads already here that took their source's state: 1\n")
	for _, path := range paths {
		Eventually(t, path+" hides the draft", func() bool { return !shows(path) })
	}
	Equal(t, "the total", Must(d.List(draft, "")).Total, 0)

	d.administer("PUT", "threads", object{"thread": draft, "state": "open"})
	run("commentd", "import", "--data", d.dir, unpublishedSample).expect(t, 0, `"https://news.example?p=2" is hidden at its source and stays public`)
	Equal(t, "the total once staff have opened it", Must(d.List(draft, "")).Total, 2)
}

func TestImportWithNoCreateNeedsAStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	run("commentd", "import", "--data", dir, "--no-create", deletedSample).expect(t, 1, dir, "commentd init")
	_, err := os.Stat(dir)
	Equal(t, "the directory is missing", os.IsNotExist(err), true)
	run("commentd", "import", "--data", dir, deletedSample).expect(t, 0, "imported 2")
	run("commentd", "import", "--data", dir, "--no-create", unpublishedSample).expect(t, 0, "imported 3")
}

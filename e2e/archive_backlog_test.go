package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	. "commentd/internal/testutil/testbed"
)

// aBacklogSurvivesALostConnection has enough comments for prepared statements, and for one batch to be read
// while another is written.
func (r *archiveRig) aBacklogSurvivesALostConnection() {
	t := r.t
	r.importLines(importLine{"thread": "a", "text": "first"})
	r.archiver("run", "--once").expect(t, 0)
	const awkward = "😀 𠮷 縗' \\' \" ? \x00 \x1a."
	var lines []importLine
	for i := range 3000 {
		lines = append(lines, importLine{"thread": "a", "text": fmt.Sprint(i, strings.Repeat(awkward, 1+i%2*300)), "name": "小王😀"})
	}
	lines[2990]["up"], lines[2990]["attrs"] = 7, map[string]string{"k": "v"} // in columns that are empty in every other row
	r.importLines(lines...)

	// An uncommitted row holds up a later batch.
	holder := Must(r.db.Begin())
	Must(holder.Exec(`CREATE TEMPORARY TABLE held SELECT * FROM comments; UPDATE held SET floor = 2000, id = 'held';
		INSERT INTO comments SELECT * FROM held`))
	archiver := r.follow()
	Eventually(t, "the first batch is committed", func() bool { return r.query("SELECT COUNT(*) FROM comments") != "1" })
	Must(r.db.Exec("KILL " + r.query("SELECT IS_USED_LOCK(?)", fmt.Sprintf("commentd.archiver.%.16x", sha256.Sum256([]byte(r.database))))))
	Must(archiver.Await(regexp.MustCompile("will try again")))
	OK(holder.Rollback())
	Must(archiver.Await(regexp.MustCompile(`(?s)will try again.*archiving`)))
	r.archiver("verify").expect(t, 0, "3001 comments")
	OK(archiver.Stop())
	Equal(t, "the row unlike the others", r.query("SELECT up, value, text FROM comments JOIN comment_data USING (slot, floor)"), "7|v|2990"+awkward)
}

func (r *archiveRig) needsNoPreparedStatements() {
	var lines []importLine
	for i := range 250 {
		lines = append(lines, importLine{"thread": "a", "text": fmt.Sprint(i)})
	}
	r.importLines(lines...)
	Must(r.db.Exec("SET GLOBAL max_prepared_stmt_count = 0"))
	defer func() { Must(r.db.Exec("SET GLOBAL max_prepared_stmt_count = DEFAULT")) }()
	r.archiveAndVerify()
}

package e2e_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"commentd/internal/testutil/child"
	. "commentd/internal/testutil/testbed"
)

func TestCommandsAndDaemonsTakeTurnsWithADirectory(t *testing.T) {
	dir := t.TempDir()
	cmd, sent := command("commentd", "import", "--data", dir, "-"), 0
	input := Must(cmd.StdinPipe())
	importer := Must(child.Start(cmd))
	defer importer.Kill()
	send := func() { // enough for a command, and more than the pipe holds
		for range 20 {
			sent++
			Must(io.WriteString(input, fmt.Sprintf(`{"thread":"a","id":%d,"text":"%s"}`+"\n", sent, strings.Repeat("x", 250_000))))
		}
	}
	send()
	Eventually(t, "the import has the directory", func() bool {
		_, err := os.Stat(filepath.Join(dir, "state"))
		return err == nil
	})
	second := Must(child.Start(command("commentd", "import", "--data", dir, writeFile(t, "b.jsonl", `{"thread":"b","text":"x"}`))))
	defer second.Kill()
	Must(second.Await(regexp.MustCompile("waiting for another process")))

	d := serve(t, dir)
	OK(second.Wait())
	run("commentd", "reindex", "--data", dir).expect(t, 1, "stop that commentd first")
	send()
	send()
	OK(input.Close()) // nothing is written until all has been read and sorted
	Eventually(t, "the import goes through the daemon", func() bool { return Must(d.List("a", "&page=1000")).Total > 0 })
	d.Kill()
	OK(importer.Wait())
	run("commentd", "check", "--data", dir).expect(t, 0, fmt.Sprint(sent+1, " comments in 2 threads"))
}

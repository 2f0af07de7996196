package backup

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"commentd/internal/node"
	. "commentd/internal/testutil/testbed"
)

// An earlier version copies backup.json, which it does not know, from a directory that this one has backed up.
func TestARestoreSkipsWhatThisVersionWouldHaveLeftOut(t *testing.T) {
	source, restored := t.TempDir(), t.TempDir()
	OK(Must(node.Open(source, node.Options{Visitor: true})).Close())
	var file bytes.Buffer
	e := Must(newEncoder(&file))
	OK(e.addBytes("backup.json", []byte("{}")))
	OK(copyStore(t.Context(), source, e, &findings{report: func(problem error) { t.Error(problem) }}))
	OK(e.close())

	Equal(t, "problems", Must(Must(NewReader("b.tar", &file)).Restore(t.Context(), restored, func(error) {})).Problems, 0)
	_, err := os.Stat(filepath.Join(restored, "backup.json"))
	Equal(t, "the record is left out", os.IsNotExist(err), true)
}

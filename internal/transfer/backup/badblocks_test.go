package backup

import (
	"archive/tar"
	"bytes"
	"io"
	"slices"
	"syscall"
	"testing"

	. "commentd/internal/testutil/testbed"
)

// failingFile cannot be read at one offset.
type failingFile struct {
	*bytes.Reader
	bad int64
}

func (f failingFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= f.bad && f.bad < offset+int64(len(p)) {
		return 0, syscall.EIO
	}
	return f.Reader.ReadAt(p, offset)
}

func TestABadBlockCostsOnlyItselfAndNoSecretBecomesZeros(t *testing.T) {
	var out bytes.Buffer
	c := copier{encoder: Must(newEncoder(&out)), found: &findings{report: func(error) {}}}
	content := bytes.Repeat([]byte("x"), bufferSize+3*diskBlock+10)
	OK(c.addReadable("site-secret", failingFile{bytes.NewReader(content), 0}, 53))
	OK(c.addReadable("long.dat", failingFile{bytes.NewReader(content), bufferSize + diskBlock + 7}, int64(len(content))))
	OK(c.close())
	Equal(t, "the unread files", c.found.Unread, []string{"site-secret", "long.dat"})

	members, want := tar.NewReader(&out), slices.Clone(content)
	clear(want[bufferSize+diskBlock:][:diskBlock])
	Equal(t, "the members", []string{Must(members.Next()).Name, Must(members.Next()).Name}, []string{signatureName, "long.dat"})
	Equal(t, "all but the bad block is there", bytes.Equal(Must(io.ReadAll(members)), want), true)
}

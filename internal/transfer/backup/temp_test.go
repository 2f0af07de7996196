package backup_test

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	. "commentd/internal/testutil/testbed"
)

func TestABackupRemovesTheTemporaryFilesOfKilledOnesOnly(t *testing.T) {
	s, whole := smallBackup(t)
	dir := t.TempDir()
	leave := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		OK(os.WriteFile(path, content, 0o600))
		return path
	}
	killed := []string{leave(".b.tar.commentd-1.tmp", nil), leave(".monday.tar.commentd-2.tmp", whole[:2000])}
	unlocked := []string{leave(".b.tar.3.tmp", nil), leave(".monday.tar.4.tmp", whole[:2000])} // as earlier versions named them
	if runtime.GOOS != "linux" {
		for _, path := range unlocked {
			OK(os.Chtimes(path, time.Time{}, time.Now().Add(-25*time.Hour)))
		}
	}
	kept := []string{leave(".notes.5.tmp", []byte("another program's")), leave("monday.tar", whole), leave(".b.tar.6.tmp", whole[:2000])}
	earlierVersion := Must(os.OpenFile(kept[2], os.O_RDWR, 0))
	defer func() { OK(earlierVersion.Close()) }()

	// The second backup runs from start to end while the first is in the middle of its file.
	first := s.source()
	first.Progress = &meanwhile{work: sync.OnceFunc(func() {
		OK(s.source().WriteFile(t.Context(), filepath.Join(dir, "b.tar"), false))
	})}
	OK(first.WriteFile(t.Context(), filepath.Join(dir, "b.tar"), false))
	for _, path := range append(killed, unlocked...) {
		_, err := os.Stat(path)
		Equal(t, path+" is gone", os.IsNotExist(err), true)
	}
	for _, path := range kept {
		Must(os.Stat(path))
	}
	Equal(t, "files", len(Must(os.ReadDir(dir))), len(kept)+1)
}

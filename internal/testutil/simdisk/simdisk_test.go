package simdisk_test

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/testutil/simdisk"
	. "commentd/internal/testutil/testbed"
)

const absent = "(absent)"

func syncRoot(f *simdisk.FS) { OK(Must(f.Open("/", disk.Read)).Sync()) }

// withFile returns a disk on which /a is durable.
func withFile(text string) (*simdisk.FS, disk.File) {
	f := simdisk.New()
	file := Must(f.Open("/a", disk.Write))
	Must(file.WriteAt([]byte(text), 0))
	OK(file.Sync())
	syncRoot(f)
	return f, file
}

func read(f *simdisk.FS, path string) string {
	file, err := f.Open(path, disk.Read)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	text := make([]byte, Must(file.Stat()).Size())
	Must(file.ReadAt(text, 0))
	return string(text)
}

// outcomes returns the different things that power cuts leave in some files.
func outcomes(f *simdisk.FS, paths ...string) []string {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		left, texts := f.PowerCut(Seeded(seed)), []string{}
		for _, path := range paths {
			texts = append(texts, read(left, path))
		}
		seen[strings.Join(texts, " ")] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func failing(kind simdisk.Kind, err error) simdisk.Hook {
	return func(op simdisk.Op) error { return map[simdisk.Kind]error{kind: err}[op.Kind] }
}

func TestAPowerCutKeepsAnySubsetOfUnsyncedSectors(t *testing.T) {
	o, n := strings.Repeat("o", 512), strings.Repeat("n", 512)
	f, file := withFile(o + o)
	Must(file.WriteAt([]byte(n+n), 0))
	Equal(t, "before a sync", outcomes(f, "/a"), []string{n + n, n + o, o + n, o + o})
	Equal(t, "the original", read(f, "/a"), n+n)
	OK(file.Sync())
	Equal(t, "after it", outcomes(f, "/a"), []string{n + n})
}

func TestARenameIsWholeAndDurableOnlyWithItsDirectory(t *testing.T) {
	f, file := withFile("text")
	OK(f.Rename("/a", "/b"))
	OK(file.Sync())
	Equal(t, "before the directory's sync", outcomes(f, "/a", "/b"), []string{absent + " text", "text " + absent})
	syncRoot(f)
	Equal(t, "after it", outcomes(f, "/a", "/b"), []string{absent + " text"})
}

func TestAFailedSyncLosesWritesForGoodAndASkippedOneDoesNot(t *testing.T) {
	for cause, want := range map[error]string{syscall.EIO: "old", simdisk.ErrSkip: "new"} {
		f, file := withFile("old")
		Must(file.WriteAt([]byte("new"), 0))
		f.SetHook(failing(simdisk.Sync, cause))
		Equal(t, "whether the sync failed", file.Sync() != nil, want == "old")
		Equal(t, "whether the write may be lost", slices.Contains(outcomes(f, "/a"), "old"), true)
		f.SetHook(nil)
		OK(file.Sync())
		Equal(t, "what is read, and what is kept", []any{read(f, "/a"), outcomes(f, "/a")}, []any{"new", []string{want}})
	}
}

func TestAFailedWriteWritesHalf(t *testing.T) {
	f, file := withFile("....")
	f.SetHook(failing(simdisk.Write, syscall.ENOSPC))
	n, err := file.WriteAt([]byte("abcd"), 0)
	Equal(t, "the write", []any{n, errors.Is(err, syscall.ENOSPC), read(f, "/a")}, []any{2, true, "ab.."})
}

func TestAKillKeepsWritesUnsyncedAndFreesLocks(t *testing.T) {
	f, file := withFile("old")
	Must(file.WriteAt([]byte("new"), 0))
	Must(f.Lock("/lock"))
	_, err := f.Lock("/lock")
	Equal(t, "a second lock is refused", errors.Is(err, disk.ErrLocked), true)
	next := f.Kill()
	Must(file.WriteAt([]byte("not"), 0))
	OK(Must(next.Lock("/lock")).Close())
	Equal(t, "what is read, and what may be kept", []any{read(next, "/a"), outcomes(next, "/a")}, []any{"new", []string{"new", "old"}})
}

func TestSyncTreeCoversOnlyTheFilesThatItIsToldOf(t *testing.T) {
	f := simdisk.New()
	OK(f.Mkdir("/d"))
	for _, path := range []string{"/d/told", "/d/other"} {
		Must(Must(f.Open(path, disk.Write)).WriteAt([]byte("x"), 0))
	}
	OK(Must(f.Open("/", disk.Read)).SyncTree(slices.Values([]string{"/d/told", "/d/missing"})))
	Equal(t, "the files", outcomes(f, "/d/told", "/d/other"), []string{"x ", "x x"})
}

func TestAMappingSeesChangesUntilItIsClosed(t *testing.T) {
	f, file := withFile("abc")
	m := Must(file.Map(4))
	Must(file.WriteAt([]byte("X"), 0))
	OK(file.Truncate(2))
	Equal(t, "while open", []any{string(m.Bytes()), f.Mappings()}, []any{"Xb\x00\x00", 1})
	OK(m.Close())
	Equal(t, "once closed", []any{string(m.Bytes()), f.Mappings()}, []any{"\x00\x00\x00\x00", 0})
}

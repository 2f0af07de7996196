package disk_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/testutil/simdisk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPowerCutLeavesTheOldFileOrTheNew(t *testing.T) {
	const path = "/a/b/file"
	fsys, rng := simdisk.New(), rand.New(rand.NewPCG(1, 0))
	half := []byte(strings.Repeat("new", 300))
	want := func(contents ...string) {
		for range 20 {
			if got, err := disk.ReadFile(fsys.PowerCut(rng), path); err != nil || !slices.Contains(contents, string(got)) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	}
	must(t, disk.MkdirDurable(fsys, filepath.Dir(path)))
	must(t, disk.WriteAtomic(fsys, path, []byte("old")))
	fsys.SetHook(func(simdisk.Op) error { want("old", string(half)+string(half)); return nil })
	must(t, disk.WriteAtomic(fsys, path, half, half))
	want(string(half) + string(half))
}

func TestWhatIsCreatedIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	file := filepath.Join(dir, "file")
	must(t, errors.Join(disk.MkdirAll(disk.OS{}, dir), disk.MkdirAll(disk.OS{}, dir), disk.WriteAtomic(disk.OS{}, file)))
	for path, want := range map[string]fs.FileMode{dir: 0o700, file: 0o600} {
		info, err := disk.OS{}.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	for range 2 {
		lock, err := disk.OS{}.Lock(path)
		must(t, err)
		if _, err := (disk.OS{}).Lock(path); !errors.Is(err, disk.ErrLocked) {
			t.Errorf("got %v, want ErrLocked", err)
		}
		must(t, lock.Close())
	}
}

func TestAMappingOutlivesItsFileAndSeesLaterWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var mapping disk.Mapping
	must(t, disk.With(disk.OS{}, path, disk.Write, func(f disk.File) (err error) { mapping, err = f.Map(1 << 16); return err }))
	must(t, disk.With(disk.OS{}, path, disk.Write, func(f disk.File) error { _, err := f.WriteAt([]byte("later"), 9000); return err }))
	if got := string(mapping.Bytes()[9000:9005]); got != "later" {
		t.Errorf("got %q", got)
	}
	must(t, mapping.Close())
}

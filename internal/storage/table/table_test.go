package table_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/table"
	"commentd/internal/testutil/simdisk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, fsys disk.FS) *table.Table {
	t.Helper()
	tab, err := table.Open(fsys, "/data/state")
	must(t, err)
	t.Cleanup(func() { must(t, tab.Close()) })
	return tab
}

func put(t *testing.T, tab *table.Table, key, value string) {
	t.Helper()
	must(t, tab.Put(map[string][]byte{key: []byte(value)}))
}

func want(t *testing.T, tab *table.Table, key, value string) {
	t.Helper()
	if got, err := tab.Get([]byte(key)); string(got) != value || err != nil {
		t.Errorf("%s is %q, %v; want %q", key, got, err, value)
	}
}

func TestAPutIsSeenAtOnceAndDurableAfterFlush(t *testing.T) {
	fsys := simdisk.New()
	tab := open(t, fsys)
	put(t, tab, "a", "1")
	put(t, tab, "a", "2")
	must(t, tab.Flush())
	put(t, tab, "b", "3")
	want(t, tab, "b", "3")
	for seed := range uint64(10) {
		after := open(t, fsys.PowerCut(rand.New(rand.NewPCG(seed, 0))))
		want(t, after, "a", "2")
		want(t, after, "b", "")
	}
}

func TestAPowerCutWhileReopeningLosesNothing(t *testing.T) {
	fsys := simdisk.New()
	tab := open(t, fsys)
	put(t, tab, "a", "1")
	must(t, tab.Flush())

	var mu sync.Mutex
	var steps []*simdisk.FS
	fsys = fsys.Kill()
	fsys.SetHook(func(op simdisk.Op) error {
		if op.Kind == simdisk.Sync {
			mu.Lock()
			defer mu.Unlock()
			steps = append(steps, fsys.Kill())
		}
		return nil
	})
	tab, err := table.Open(fsys, "/data/state")
	must(t, err)
	put(t, tab, "b", "2")
	must(t, errors.Join(tab.Flush(), tab.Close()))

	for i, step := range steps {
		for seed := range uint64(20) {
			want(t, open(t, step.PowerCut(rand.New(rand.NewPCG(seed, uint64(i))))), "a", "1")
		}
	}
}

func TestAFailedFlushCanBeRetried(t *testing.T) {
	for cause, spoil := range map[error]func(*simdisk.FS){
		syscall.ENOSPC: func(fsys *simdisk.FS) { fsys.SetFree(1 << 20) },
		syscall.EIO: func(fsys *simdisk.FS) {
			fsys.SetHook(func(op simdisk.Op) error {
				if op.Kind == simdisk.Sync && strings.HasSuffix(op.Path, ".sst") {
					return syscall.EIO
				}
				return nil
			})
		},
	} {
		fsys := simdisk.New()
		tab := open(t, fsys)
		put(t, tab, "a", "1")
		spoil(fsys)
		if err := tab.Flush(); !errors.Is(err, cause) {
			t.Errorf("got %v, want %v", err, cause)
		}
		want(t, tab, "a", "1")
		fsys.SetFree(1 << 40)
		fsys.SetHook(nil)
		// The first may still hear of an attempt that Pebble began while the disk was failing.
		if tab.Flush() != nil {
			must(t, tab.Flush())
		}
		want(t, open(t, fsys.PowerCut(rand.New(rand.NewPCG(1, 0)))), "a", "1")
	}
}

package store_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"commentd/internal/testutil/simdisk"
	"commentd/store"
)

// Two keys with one xxhash64.
const (
	twinA = "collide/aaaaaaaaaaaaaaaa"
	twinB = "collide/tsjkflaazIS57bPA"
)

func TestKeysWithOneHashGetNeighbouringSlots(t *testing.T) {
	hash := store.Slot(xxhash.Sum64String(twinA))
	if other := store.Slot(xxhash.Sum64String(twinB)); other != hash {
		t.Fatalf("the hashes are %s and %s", hash, other)
	}
	s, fsys := simulated(t)
	s.do(add(twinA, store.Comment{Text: "a"}))
	s.wantTexts(twinB)
	s.do(add(twinB, store.Comment{Text: "b"}), add(twinA, store.Comment{Text: "aa"}))

	oneBatch, _ := simulated(t)
	oneBatch.do(add(twinA, store.Comment{Text: "a"}), add(twinB, store.Comment{Text: "b"}), add(twinA, store.Comment{Text: "aa"}))

	for _, s := range []*site{s, oneBatch, open(t, store.Options{FS: fsys.Kill()})} {
		s.wantTexts(twinA, "a", "aa")
		s.wantTexts(twinB, "b")
		if a, b, files := s.slot(twinA), s.slot(twinB), len(s.files()); a != hash || b != hash+1 || files != 4 {
			t.Errorf("got slots %s and %s, and %d files; the hash is %s", a, b, files, hash)
		}
	}
}

func TestOpenThreadsBoundsTheMappings(t *testing.T) {
	const limit, threads = 4, 30
	fsys := simdisk.New()
	s := open(t, store.Options{FS: fsys, OpenThreads: limit})
	for i := range threads {
		s.do(add(fmt.Sprint(i), store.Comment{Text: fmt.Sprint(i)}))
	}
	for i := range threads {
		s.wantTexts(fmt.Sprint(i), fmt.Sprint(i))
		if s.OpenThreads() != limit || fsys.Mappings() > 2*limit {
			t.Fatalf("%d threads are open, with %d mappings", s.OpenThreads(), fsys.Mappings())
		}
	}
}

func TestABusyThreadStaysOpenThroughACrawl(t *testing.T) {
	s := open(t, store.Options{OpenThreads: 3})
	s.do(add(key, numbered(1, 1)...))
	s.wantTexts(key, "1")
	for _, suffix := range []string{".idx", ".dat"} { // from now on only its mappings can serve it
		must(t, os.Remove(s.path(s.slot(key), suffix)))
	}
	for i := range 30 {
		s.do(add(fmt.Sprint(i), numbered(1, 1)...))
		s.wantTexts(key, "1")
	}
}

func TestOutgrownMappingsAreReleased(t *testing.T) {
	s, fsys := simulated(t)
	var texts []string
	for i := range 8 {
		texts = append(texts, strings.Repeat(fmt.Sprint(i), 50_000))
		s.do(add(key, store.Comment{Text: texts[i]}))
		s.wantTexts(key, texts...)
		if fsys.Mappings() != 2 {
			t.Fatalf("one thread has %d mappings", fsys.Mappings())
		}
	}
}

func TestAskingForUnknownThreadsLeavesNoTrace(t *testing.T) {
	s, fsys := simulated(t)
	for _, key := range []string{"nobody", ""} {
		s.wantTexts(key)
		if n, err := s.Count(key); n != 0 || err != nil {
			t.Errorf("%q counts %d, %v", key, n, err)
		}
	}
	if names, err := fsys.List("/data/threads"); len(names) != 0 || err != nil || s.OpenThreads() != 0 {
		t.Errorf("got the files %v (%v), and %d open threads", names, err, s.OpenThreads())
	}
}

func TestIDsHaveOneSpelling(t *testing.T) {
	for text, id := range map[string]store.ID{
		"00000000000000ab-1":          {Slot: 0xab, Floor: 1},
		"ffffffffffffffff-4294967295": {Slot: 1<<64 - 1, Floor: 1<<32 - 1},
	} {
		if got, ok := store.ParseID(text); !ok || got != id || id.String() != text {
			t.Errorf("%s parses as %v, %t; %#v prints as %s", text, got, ok, id, id)
		}
	}
	for _, text := range []string{
		"", "-", "ab-1", "00000000000000AB-1", "000000000000000ab-1", "00000000000000ab", "00000000000000ab-0",
		"00000000000000ab-01", "00000000000000ab-+1", "00000000000000ab-1-1", "00000000000000ab-4294967296",
	} {
		if id, ok := store.ParseID(text); ok {
			t.Errorf("%q parses as %v", text, id)
		}
	}
}

func TestStatusesAndKindsHaveNames(t *testing.T) {
	for name, status := range map[string]store.Status{
		"approved": store.Approved, "pending": store.Pending, "rejected": store.Rejected, "spam": store.Spam, "deleted": store.Deleted,
	} {
		if got, ok := store.ParseStatus(name); !ok || got != status || status.String() != name {
			t.Errorf("%s parses as %d, %t", name, got, ok)
		}
	}
	for name, kind := range map[string]store.AuthorKind{"guest": store.Guest, "user": store.User, "staff": store.Staff, "imported": store.Imported} {
		if got, ok := store.ParseAuthorKind(name); !ok || got != kind || kind.String() != name {
			t.Errorf("%s parses as %d, %t", name, got, ok)
		}
	}
	_, isStatus := store.ParseStatus("unknown")
	if _, isKind := store.ParseAuthorKind("unknown"); isStatus || isKind {
		t.Error("an unknown name was accepted")
	}
}

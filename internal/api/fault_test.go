package api_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/testutil/client"
	"commentd/internal/testutil/simdisk"
	. "commentd/internal/testutil/testbed"
)

func (s *site) awaitReady(t *testing.T) {
	Eventually(t, "the daemon is ready", func() bool { return Must(s.Do("GET", "/readyz", nil)).Status == 200 })
}

func (s *site) check(t *testing.T) {
	Must(s.node.Check(context.Background(), func(problem error) {
		if problem != nil {
			t.Error(problem)
		}
	}))
}

func TestAFailingDiskGives503AndWritesResume(t *testing.T) {
	for _, fault := range []struct {
		kind   simdisk.Kind
		suffix string
		errno  syscall.Errno
	}{
		{simdisk.Write, ".seg", syscall.ENOSPC},
		{simdisk.Sync, ".seg", syscall.EIO},
		{simdisk.Create, ".dat", syscall.ENOSPC},
		{simdisk.Write, ".dat", syscall.ENOSPC},
		{simdisk.Write, ".idx", syscall.EIO},
	} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			s := newSite(t)
			s.post("story", "before")
			s.disk.SetHook(func(op simdisk.Op) error {
				if op.Kind == fault.kind && strings.HasSuffix(op.Path, fault.suffix) {
					return fault.errno
				}
				return nil
			})
			draft := client.Draft{Thread: "story", Text: "during", Key: "0123456789abcdef"}
			for range 3 {
				reply := Must(s.Do("POST", "/api/v1/comments", draft, "Idempotency-Key", draft.Key))
				Equal(t, "a post", []any{reply.Status, reply.Header.Get("Retry-After")}, []any{503, "1"})
				Contains(t, "the cause", string(reply.Body), fault.errno.Error())
			}
			for _, more := range []string{"&order=oldest", "&order=oldest&size=5"} {
				Equal(t, "a read meanwhile", Must(s.List("story", more)).Comments[0].Text, "before")
			}
			Equal(t, "alive", Must(s.Do("GET", "/healthz", nil)).Status, 200)

			s.disk.SetHook(nil)
			s.awaitReady(t)
			Must(s.Post(draft))
			s.post("story", "after")
			Equal(t, "the thread", s.texts("story"), []string{"before", "during", "after"})
			s.cutPower()
			Equal(t, "the thread after a power cut", s.texts("story"), []string{"before", "during", "after"})
			s.check(t)
		})
	}
}

func TestTheReserveRefusesPostsAndLetsModeratorsWork(t *testing.T) {
	s := newSite(t)
	ids := s.fill("story", 2)
	s.disk.SetFree(63 << 20)
	Equal(t, "a post", refusal(s.Post(client.Draft{Thread: "story", Text: "lost"})), "503 storage")
	Equal(t, "readiness", Must(s.Do("GET", "/readyz", nil)).Status, 503)
	Equal(t, "a removal", Must(s.admin.SetStatus("deleted", ids[1])).Changed, 1)
	s.disk.SetFree(65 << 20)
	s.post("story", "after")
	Equal(t, "the thread", s.texts("story"), []string{"2", "after"})
}

// The kernel drops the pages of a failed sync, so a later one that succeeds proves nothing.
func TestWritesLostByAFailedCheckpointAreWrittenAgain(t *testing.T) {
	s := newSite(t, func(s *site) { s.nodeOptions.Writer.CheckpointBytes, s.nodeOptions.Queue.SegmentBytes = 1<<10, 1<<10 })
	var syncs atomic.Int32
	s.disk.SetHook(func(op simdisk.Op) error {
		if op.Kind == simdisk.SyncTree && syncs.Add(1) == 2 {
			return syscall.EIO
		}
		return nil
	})
	var want []string
	Eventually(t, "checkpoints have passed the failed one", func() bool {
		if text := fmt.Sprint(len(want)); refusal(s.Post(client.Draft{Thread: "story", Text: text})) == "" {
			want = append(want, text)
		}
		return syncs.Load() > 4
	})
	s.cutPower()
	Equal(t, "the thread", s.texts("story"), want)
	s.check(t)
}

func TestDamageNamesTheFileAndSparesOtherThreads(t *testing.T) {
	for _, suffix := range []string{".dat", ".idx"} {
		s := newSite(t)
		slot, _, _ := strings.Cut(s.post("story", "the original text").ID, "-")
		s.post("other", "unharmed")
		s.stop()
		path := filepath.Join("/data/threads", slot[:2], slot[2:4], slot+suffix)
		OK(disk.With(s.disk, path, disk.Write, func(f disk.File) error {
			_, err := f.WriteAt([]byte("X"), Must(f.Stat()).Size()-15)
			return err
		}))
		s.start()

		_, err := s.List("story", "")
		Equal(t, "the reply", refusal(nil, err), "500 damaged")
		Contains(t, "the detail", err.Error(), "the file "+slot+suffix)
		s.post("other", "and open")
		Equal(t, "the other thread", s.texts("other"), []string{"unharmed", "and open"})
	}
}

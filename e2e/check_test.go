package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/table"
	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

func TestCheckRunsBesideADaemonThatIsTakingPosts(t *testing.T) {
	n := openNewsroom(t)
	var posters sync.WaitGroup
	var stop atomic.Bool
	for range 4 {
		posters.Go(func() {
			for i := 0; i < 5000 && !stop.Load(); i++ {
				Must(n.Post(client.Draft{Thread: "sound", Text: "more"}))
			}
		})
	}
	for range 3 {
		if o := run("commentd", "check", "--data", n.dir); o.status != 0 {
			t.Errorf("a false alarm: %s", o.stderr)
		}
	}
	stop.Store(true)
	posters.Wait()

	// The daemon has all of these open or in memory, and would miss them only at its next start.
	marker := Must(filepath.Glob(n.dir + "/state/marker.manifest.*"))[0]
	for path, named := range map[string]string{n.file(".dat"): `thread "damaged"`, marker: "state", n.dir + "/checkpoint": "checkpoint"} {
		away := filepath.Join(t.TempDir(), "away")
		OK(os.Rename(path, away))
		run("commentd", "check", "--data", n.dir).expect(t, 1, named)
		OK(os.Rename(away, path))
	}
	run("commentd", "check", "--data", n.dir).expect(t, 0, "no damage")
}

func TestALostMarkerOfTheStateTableCostsNothing(t *testing.T) {
	n := openNewsroom(t)
	want := n.shown(t)
	OK(n.Stop())
	OK(os.Remove(Must(filepath.Glob(n.dir + "/state/marker.manifest.*"))[0]))
	run("commentd", "serve", "--data", n.dir, "--listen", "127.0.0.1:0").expect(t, 1, "state is damaged", "check --repair")
	n.repair(t, 0, "rebuilt: the files that describe the state table", "nothing lost")
	Equal(t, "what is shown", n.shown(t), want)
}

// editState changes the state table of a directory that nothing has open.
func editState(dir string, edit func(*table.Table)) {
	state := Must(table.Open(disk.OS{}, dir+"/state"))
	edit(state)
	OK(state.Flush())
	OK(state.Close())
}

func TestASettingThatThisVersionDoesNotKnowStopsTheStartByName(t *testing.T) {
	n := openNewsroom(t)
	OK(n.Stop())
	editState(n.dir, func(state *table.Table) { OK(state.Put(map[string][]byte{"ssettings": []byte(`{"hold_haiku":true}`)})) })
	run("commentd", "serve", "--data", n.dir, "--listen", "127.0.0.1:0").expect(t, 1, "hold_haiku", "use a newer commentd")
	run("commentd", "check", "--data", n.dir).expect(t, 1, "hold_haiku")
	run("commentd", "export", "--data", n.dir).expect(t, 0, "the first in sound")
}

func TestAStoreWithoutItsThreadsIsNotMigrated(t *testing.T) {
	dir := copyDirectory(t, Must(filepath.Glob("testdata/directories/1-*/data"))[0])
	away := filepath.Join(t.TempDir(), "away")
	OK(os.Rename(dir+"/threads", away))
	for _, command := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"check"}, {"check", "--repair"}} {
		run(slices.Concat([]string{"commentd"}, command, []string{"--data", dir})...).expect(t, 1, "threads is damaged", "put it back")
	}
	OK(os.Rename(away, dir+"/threads"))
	run("commentd", "check", "--data", dir, "--repair").expect(t, 0, "nothing lost")
}

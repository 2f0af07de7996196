package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"commentd/internal/disk"
	"commentd/internal/table"
	"commentd/internal/writer"
	"commentd/mq"
	"commentd/store"
)

// oldStateDir holds a damaged state table until the new one is whole, so that an interrupted repair is taken up again.
const oldStateDir = store.StateDir + ".damaged"

// Repairs is told what Repair does.
type Repairs struct {
	// Checked is called as Check calls report, but only with problems that remain.
	Checked func(problem error)
	// Mended and Lost name what has been rebuilt, and what could not be.
	Mended, Lost func(what string)
}

type repairer struct {
	*Node
	Repairs
	aside string // for the files that are replaced
}

// Repair rebuilds what is damaged and can be derived, and always the views. It needs the directory to
// itself, and does not give way to a daemon. An error means that the store cannot be opened.
func Repair(ctx context.Context, dir string, tell Repairs) (checked Checked, err error) {
	n := &Node{Dir: filepath.Clean(dir), fs: disk.OS{}}
	r := repairer{n, tell, filepath.Join(n.Dir, damagedDir, time.Now().UTC().Format("2006-01-02T150405.000"))}
	defer func() { err = errors.Join(err, n.Close()) }()
	if err := n.claim(Options{MustExist: true, Visitor: true}); err != nil {
		return checked, err
	} else if n.Manifest.Stream != 0 {
		return checked, fmt.Errorf("%s belongs to a cluster, from which a repair would make it differ: restore another node's backup instead", n.Dir)
	}
	if err := r.recover(); err != nil {
		return checked, err
	}
	err = r.opened(func() (err error) {
		if checked, err = r.mendStore(ctx); err != nil {
			return err
		}
		return n.Reindex(ctx)
	})
	return checked, err
}

// opened runs work between opening the parts and closing them, which takes a checkpoint. The locks stay.
func (r repairer) opened(work func() error) error {
	locks := r.parts
	r.parts, r.Metrics = nil, prometheus.NewRegistry()
	err := r.openParts(Options{Visitor: true})
	if err == nil {
		err = work()
	}
	err = errors.Join(err, r.Close())
	r.parts = locks
	return err
}

// recover leaves a sound queue and state table, and nothing to replay.
func (r repairer) recover() error {
	checkpoint, err := writer.ReadCheckpoint(r.fs, r.Dir)
	if err != nil {
		return beyondRepair(err)
	}
	state := filepath.Join(r.Dir, store.StateDir)
	if err := r.checkTable(state, checkpoint.Content != nil); table.Damaged(err) || errors.Is(err, fs.ErrNotExist) {
		if err := r.setStateAside(state); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	var damage error
	if err := r.opened(func() error { damage = r.Queue.Check(); return nil }); !disk.IsDamage(cmp.Or(err, damage)) {
		return cmp.Or(err, damage)
	} else if damage == nil {
		damage = err
	}
	if checkpoint, err = writer.ReadCheckpoint(r.fs, r.Dir); err != nil {
		return err
	}
	if err := mq.Restart(QueueDir(r.Dir), checkpoint.Position, r.aside, mq.Options{}); err != nil {
		return beyondRepair(fmt.Errorf("%w, and %w", damage, err))
	}
	r.Mended(fmt.Sprintf("the queue, of which the store needed nothing more (%v)", damage))
	return nil
}

func beyondRepair(err error) error {
	if !disk.IsDamage(err) {
		return err
	}
	return fmt.Errorf("%w. That cannot be rebuilt: restore from a backup or from the archive", err)
}

func (r repairer) checkTable(dir string, mustExist bool) error {
	if _, err := r.fs.Stat(dir); err != nil && mustExist {
		return err
	}
	t, err := table.Open(r.fs, dir)
	if err != nil {
		return err
	}
	return cmp.Or(t.Check(), t.Close())
}

func (r repairer) setStateAside(state string) error {
	old := filepath.Join(r.Dir, oldStateDir)
	if _, err := r.fs.Stat(state); errors.Is(err, fs.ErrNotExist) {
		return disk.MkdirDurable(r.fs, old)
	}
	return cmp.Or(r.fs.Rename(state, old), disk.Sync(r.fs, r.Dir))
}

// mendStore goes over every thread.
func (r repairer) mendStore(ctx context.Context) (c Checked, err error) {
	oldState := filepath.Join(r.Dir, oldStateDir)
	_, err = r.fs.Stat(oldState)
	refile := err == nil
	if refile {
		losses, err := r.Store.SalvageState(oldState)
		if r.tell(losses); err != nil {
			return c, err
		}
	}
	c.note(r.Checked, r.Writer.Addresses().Check())
	for _, damage := range r.Store.RepairPacks() {
		r.Mended(fmt.Sprintf("a list or directory of the packs (%v)", damage))
	}
	for slot, err := range r.checkedSlots() {
		if ctx.Err() != nil {
			break
		} else if err != nil {
			err = beyondRepair(err)
		} else {
			var comments int
			comments, err = r.mendThread(slot, refile)
			c.Threads, c.Comments = c.Threads+1, c.Comments+comments
		}
		c.note(r.Checked, err)
	}
	if err := cmp.Or(r.Store.RecountQueues(), r.Store.Sync(), ctx.Err()); err != nil || !refile {
		return c, err
	}
	r.Mended("the state table: votes, reports, replies, queues, aliases and imported ids")
	if err := disk.MkdirDurable(r.fs, r.aside); err != nil {
		return c, err
	}
	return c, cmp.Or(r.fs.Rename(oldState, filepath.Join(r.aside, store.StateDir)), disk.Sync(r.fs, r.Dir))
}

func (r repairer) mendThread(slot store.Slot, refile bool) (comments int, err error) {
	if refile {
		if err := r.Store.Refile(slot); err != nil && !disk.IsDamage(err) {
			return 0, err
		}
	}
	comments, damage := r.Store.Check(slot, r.Queue.Last())
	if !disk.IsDamage(damage) {
		return comments, damage
	}
	losses, err := r.Store.Repair(slot, r.Queue.Last(), r.aside)
	if r.tell(losses); err != nil {
		return 0, err
	}
	if comments, err = r.Store.Check(slot, r.Queue.Last()); err == nil {
		r.Mended(fmt.Sprintf("thread %s (%v)", slot, damage))
	}
	return comments, err
}

func (r repairer) tell(losses []string) {
	for _, loss := range losses {
		r.Lost(loss)
	}
}

// expectState keeps a site that has lost its state table from being served without its settings and bans.
func (n *Node) expectState() error {
	const remedy = `run "commentd check --repair"`
	if _, err := n.fs.Stat(filepath.Join(n.Dir, oldStateDir)); err == nil {
		return fmt.Errorf("a repair of %s was interrupted: %s", n.Dir, remedy)
	}
	state := filepath.Join(n.Dir, store.StateDir)
	if _, err := n.fs.Stat(state); errors.Is(err, fs.ErrNotExist) {
		if checkpoint, _ := writer.ReadCheckpoint(n.fs, n.Dir); checkpoint.Content != nil {
			return disk.Damage(state, 0, "it is missing: put it back, or %s", remedy)
		}
	}
	return nil
}

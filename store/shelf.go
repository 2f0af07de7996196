package store

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"commentd/internal/storage/disk"
)

const packSuffix = ".pack"

// shelf is the directory of packs. Each is named for the first slot of its span, which ends where the
// next begins. What a pack holds beyond that has moved to a later one, and does not count.
type shelf struct {
	fs        disk.FS
	dir       string
	listPath  string
	packBytes int
	firsts    atomic.Pointer[[]Slot] // sorted: the packs that are there, and those that should be

	// mu is held by whoever changes a pack, or must see each thread either in its files or in its pack.
	mu      sync.Mutex
	settled bool // the directory and the list hold firsts, durably
}

// span is the slots that belong to one pack.
type span struct {
	first, last Slot
	exists      bool
}

func (sh *shelf) path(first Slot) string { return filepath.Join(sh.dir, first.String()+packSuffix) }

// survey finds the packs, and returns the other names in their directory.
func (sh *shelf) survey() (others []string, err error) {
	names, err := sh.fs.List(sh.dir)
	if err != nil {
		return nil, err
	}
	firsts, err := sh.readList()
	if unlessDamage(err) != nil {
		return nil, err
	}
	for _, name := range names {
		if first, err := strconv.ParseUint(strings.TrimSuffix(name, packSuffix), 16, 64); err == nil && name == Slot(first).String()+packSuffix {
			firsts = append(firsts, Slot(first))
		} else {
			others = append(others, name)
		}
	}
	slices.Sort(firsts)
	sh.firsts.Store(new(slices.Compact(firsts)))
	return others, nil
}

// change runs edit on a shelf in which nothing is left of a crash or a failure.
func (sh *shelf) change(edit func() error) error {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if !sh.settled {
		others, err := sh.survey()
		for _, name := range others {
			if strings.HasSuffix(name, disk.TempSuffix) {
				err = errors.Join(err, sh.fs.Remove(filepath.Join(sh.dir, name)))
			}
		}
		if err = cmp.Or(err, disk.Sync(sh.fs, sh.dir)); err != nil {
			return err
		}
		if err := sh.updateList(); err != nil {
			return err
		}
		sh.settled = true
	}
	return edit()
}

func (sh *shelf) spanOf(slot Slot) span {
	firsts, s := *sh.firsts.Load(), span{last: math.MaxUint64}
	next, found := slices.BinarySearch(firsts, slot)
	if next += int(oneIf(found)); next > 0 {
		s.first, s.exists = firsts[next-1], true
	}
	if next < len(firsts) {
		s.last = firsts[next] - 1
	}
	return s
}

// maxSplitParts bounds the packs that one rewrite adds: of two halves only one can still be too large,
// and a pack has fewer than 2¹⁶ threads.
const maxSplitParts = 16

// maySpillInto returns the earlier packs in which an interrupted split may have left a copy of the thread.
func (sh *shelf) maySpillInto(slot Slot) []Slot {
	firsts := *sh.firsts.Load()
	own, _ := slices.BinarySearch(firsts, sh.spanOf(slot).first)
	return firsts[max(0, own-maxSplitParts):own]
}

// with opens the pack whose span has the slot. It needs no lock.
func (sh *shelf) with(slot Slot, mode disk.Mode, use func(*pack) error) error {
	s := sh.spanOf(slot)
	if !s.exists {
		return use(&pack{})
	}
	if err := sh.expect(s); err != nil { // opening it for writing would create it
		return err
	}
	path := sh.path(s.first)
	return disk.With(sh.fs, path, mode, func(f disk.File) error {
		if sh.spanOf(slot).first != s.first { // it has just been split
			return sh.with(slot, mode, use)
		}
		p := pack{File: f, path: path}
		if err := p.readHeader(); err != nil {
			return err
		}
		return use(&p)
	})
}

// withCopy calls use if a pack holds a copy of the thread.
func (sh *shelf) withCopy(slot Slot, use func(*pack, listing) error) error {
	return sh.with(slot, disk.Read, func(p *pack) error {
		l, err := p.find(slot)
		if !l.exists() {
			return err
		}
		return use(p, l)
	})
}

// rewrite replaces a span's pack, within change. Each of threads takes the place of its slot's copy,
// or only removes it if it has no data.
func (sh *shelf) rewrite(s span, old *pack, threads map[Slot]folded) error {
	listings, err := old.list(s.first, s.last, old.count)
	var kept []folded
	for i := 0; i < len(listings) && err == nil; i++ {
		if _, replaced := threads[listings[i].slot]; !replaced {
			var t folded
			t, err = old.read(listings[i])
			kept = append(kept, t)
		}
	}
	if err != nil {
		return err
	}
	for _, t := range threads {
		if t.data != nil {
			kept = append(kept, t)
		}
	}
	slices.SortFunc(kept, func(a, b folded) int { return cmp.Compare(a.slot, b.slot) })
	return sh.write(s.first, kept)
}

// write splits what is too large for one pack. The later half goes first: until then, the old pack must hold it.
func (sh *shelf) write(first Slot, threads []folded) error {
	size := 0
	for _, t := range threads {
		size += t.size()
	}
	if half := len(threads) / 2; size > sh.packBytes && half > 0 {
		if err := sh.write(threads[half].slot, threads[half:]); err != nil {
			return err
		}
		return sh.write(first, threads[:half])
	}
	if err := disk.WriteAtomic(sh.fs, sh.path(first), encodePack(threads)...); err != nil {
		sh.settled = false
		_ = sh.fs.Remove(sh.path(first) + disk.TempSuffix) // the disk may be full. If this fails, change tries again
		return err
	}
	firsts := *sh.firsts.Load()
	i, found := slices.BinarySearch(firsts, first)
	if found {
		return nil
	}
	sh.firsts.Store(new(slices.Insert(slices.Clone(firsts), i, first)))
	err := sh.updateList()
	sh.settled = err == nil
	return err
}

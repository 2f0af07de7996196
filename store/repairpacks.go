package store

import (
	"errors"
	"io/fs"

	"commentd/internal/disk"
)

// CheckPacks returns what is wrong with the packs' directories. Check verifies the threads in them.
func (s *Store) CheckPacks() (problems []error) {
	for _, first := range *s.shelf.firsts.Load() {
		if err := s.shelf.with(first, disk.Read, (*pack).checkDirectory); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// RepairPacks writes anew each pack of whose directory one copy is damaged, and returns the damage that it mended.
func (s *Store) RepairPacks() (mended []error) {
	for _, first := range *s.shelf.firsts.Load() {
		var damage error
		err := s.shelf.change(func() error {
			return s.shelf.with(first, disk.Read, func(p *pack) error {
				if damage = p.checkDirectory(); !isDamage(damage) {
					return damage
				}
				return s.shelf.rewrite(s.shelf.spanOf(first), p, nil)
			})
		})
		if err == nil && damage != nil {
			mended = append(mended, damage)
		}
	}
	return mended
}

// unpack leaves a thread only in files of its own, for Repair. A copy, even an old one, stands in for a lost data file.
func (s *Store) unpack(slot Slot) error {
	return unlessDamage(s.shelf.change(func() error {
		return s.shelf.withCopy(slot, disk.Read, func(p *pack, l listing) error {
			copied, err := p.read(l)
			if _, missing := s.fs.Stat(s.basePath(slot) + dataSuffix); err == nil && errors.Is(missing, fs.ErrNotExist) {
				if s.hasFile(slot) {
					copied.index = nil
				}
				err = s.writeFolded(copied)
			}
			if err == nil {
				err = s.Sync()
			}
			if err != nil {
				return err
			}
			return s.shelf.rewrite(s.shelf.spanOf(slot), p, map[Slot]folded{slot: {}})
		})
	}))
}

package store

// A comment's rank is its place among the approved comments of its thread, from 1 for the
// oldest. Going between floor and rank reads at most one table of each level and one group of
// entries. Only full groups have a tally, so an ordinary append writes none.

// patience is how many unlisted floors in a row a walk reads before it jumps by the tallies.
const patience = 32

// tallyOf counts among the first n floors.
func (v *view) tallyOf(n uint32) (sum tally, err error) {
	for level := levels; level >= 1; level-- {
		groups := n / groupSize(level)
		err := v.readTallies(level, groups-groups%fanOut, groups%fanOut, func(t tally) bool {
			sum = sum.plus(t)
			return true
		})
		if err != nil {
			return sum, err
		}
	}
	var e entry
	for floor := n - n%fanOut + 1; floor <= n; floor++ {
		if err := v.readEntry(floor, &e); err != nil {
			return sum, err
		}
		sum = sum.plus(e.tally())
	}
	return sum, nil
}

// in returns how many of the comments that a tally counts are on the view's list.
func (v *view) in(t tally) uint32 {
	if v.topLevel {
		return t.roots
	}
	return t.visible
}

// rankOf counts the listed comments on the given floor and below.
func (v *view) rankOf(floor uint32) (int, error) {
	if floor >= v.floors {
		return int(v.in(v.tally)), nil
	}
	sum, err := v.tallyOf(floor)
	return int(v.in(sum)), err
}

// floorOf returns the floor with the given rank, from 1 to the total.
func (v *view) floorOf(rank int) (uint32, error) {
	left, passed := uint32(rank), uint32(0)
	if v.in(v.tally) == v.floors {
		return left, nil
	}
	for level := levels; level >= 1; level-- {
		size := groupSize(level)
		err := v.readTallies(level, passed/size, min(fanOut-1, (v.floors-passed)/size), func(t tally) bool {
			if left <= v.in(t) {
				return false
			}
			left, passed = left-v.in(t), passed+size
			return true
		})
		if err != nil {
			return 0, err
		}
	}
	var e entry
	for floor := passed + 1; floor <= min(passed+fanOut, v.floors); floor++ {
		if err := v.readEntry(floor, &e); err != nil {
			return 0, err
		}
		if left -= v.in(e.tally()); left == 0 {
			return floor, nil
		}
	}
	return 0, v.index.damage(entryOffset(passed+1), "the tallies disagree with the entries")
}

// pickFrom picks the first count listed comments from a floor upwards. There must be that many.
func (v *view) pickFrom(floor uint32, count int) error {
	var e entry
	for unlisted := 0; count > 0; floor++ {
		if unlisted == patience {
			passed, err := v.rankOf(floor - 1)
			if err != nil {
				return err
			}
			if floor, err = v.floorOf(passed + 1); err != nil {
				return err
			}
		}
		if err := v.readEntry(floor, &e); err != nil {
			return err
		}
		if v.in(e.tally()) == 0 {
			unlisted++
			continue
		}
		if err := v.pick(&e); err != nil {
			return err
		}
		count, unlisted = count-1, 0
	}
	return nil
}

// pickRanks picks the listed comments ranked first to last.
func (v *view) pickRanks(first, last int) error {
	if first > last {
		return nil
	}
	floor, err := v.floorOf(first)
	if err != nil {
		return err
	}
	return v.pickFrom(floor, last-first+1)
}

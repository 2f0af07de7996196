package node

import (
	"context"
	"iter"

	"commentd/store"
)

// Checked counts what Check looked at.
type Checked struct{ Threads, Comments, Problems int }

// Check verifies the queue, the state table, the addresses, the packs and every thread, and calls report for each:
// with the damage or the failure to read it, or with nil. No command may run meanwhile.
// The only error is ctx's.
func (n *Node) Check(ctx context.Context, report func(error)) (c Checked, err error) {
	c.note(report, n.Queue.Check())
	c.note(report, n.Store.CheckState())
	c.note(report, n.Writer.Addresses().Check())
	for slot, err := range n.checkedSlots() {
		if ctx.Err() != nil {
			return c, ctx.Err()
		}
		if err == nil {
			var comments int
			comments, err = n.Store.Check(slot, n.Queue.Last())
			c.Threads, c.Comments = c.Threads+1, c.Comments+comments
		}
		c.note(report, err)
	}
	return c, nil
}

// checkedSlots yields what is wrong with the packs, and then every slot. It names no problem twice.
func (n *Node) checkedSlots() iter.Seq2[store.Slot, error] {
	return func(yield func(store.Slot, error) bool) {
		named := map[string]bool{}
		tell := func(problem error) bool {
			again := named[problem.Error()]
			named[problem.Error()] = true
			return again || yield(0, problem)
		}
		for _, problem := range n.Store.CheckPacks() {
			if !tell(problem) {
				return
			}
		}
		for slot, err := range n.Store.Slots() {
			if (err != nil && !tell(err)) || (err == nil && !yield(slot, nil)) {
				return
			}
		}
	}
}

func (c *Checked) note(report func(error), problem error) {
	if report(problem); problem != nil {
		c.Problems++
	}
}

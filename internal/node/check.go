package node

// Checked counts what Check looked at.
type Checked struct{ Threads, Comments, Problems int }

// Check verifies the queue and every thread, and reports each that is damaged or cannot be
// read. No command may run meanwhile.
func (n *Node) Check(report func(error)) (c Checked) {
	note := func(err error) {
		if err != nil {
			c.Problems++
			report(err)
		}
	}
	note(n.Queue.Check())
	for slot, err := range n.Store.Slots() {
		if err == nil {
			var comments int
			comments, err = n.Store.Check(slot, n.Queue.Last())
			c.Threads, c.Comments = c.Threads+1, c.Comments+comments
		}
		note(err)
	}
	return c
}

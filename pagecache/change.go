package pagecache

// Change is what happened to a thread between one version and the next.
type Change struct {
	Version uint64
	Total   int
	Label   string
	// From, if not 0, is the lowest floor that joined or left the list or was edited. A reply
	// has a higher floor than its parent, so dropping from there also drops every quotation.
	From uint32
	// Appended is how many comments joined the end of the list. It is ignored if From is set.
	Appended  int
	Recounted []Counts
}

type update struct {
	Change
	items []Item // the appended comments, if they were rendered
}

// Apply must be told of every change of every thread, in order, from one goroutine, once the
// Source shows it. It calls render for the appended comments only if it has a use for them;
// if render returns none, the end of the thread is rebuilt by its next reader.
func (c *Cache) Apply(key string, change Change, render func() []Item) {
	c.mu.RLock()
	t := c.threads[key]
	wanted := t != nil && (len(t.segments) > 0 || len(t.rebuilds) > 0)
	c.mu.RUnlock()
	if t == nil {
		return // whatever is loaded from now on includes the change
	}
	u := &update{Change: change}
	if wanted && change.From == 0 && change.Appended > 0 {
		u.items = render()
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if t = c.threads[key]; t == nil {
		return
	}
	for _, r := range t.rebuilds {
		r.note(u)
	}
	if u.Version > t.version && (u.From != 0 || u.Total != t.total || u.Label != t.label || len(u.Recounted) > 0) {
		t.ready = nil
	}
	t.apply(u)
	t.known = true
	c.charge(t)
}

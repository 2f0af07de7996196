package store

// Count returns how many approved comments a thread has.
func (s *Store) Count(key string) (int, error) {
	var page Page
	err := s.readKey(key, &page, func(*view) error { return nil })
	return page.Total, err
}

// Get returns a comment of any status, and its thread; or ErrNotFound.
func (s *Store) Get(id ID) (Quoted, Thread, error) {
	t, err := s.acquire(id.Slot)
	if err != nil {
		return Quoted{}, Thread{}, err
	}
	defer s.threads.release(t)
	v := view{thread: t}
	comments, err := v.read(nil, func(v *view) error { return v.pickFloor(id.Floor) })
	if err != nil {
		return Quoted{}, Thread{}, err
	}
	info, err := v.info()
	return comments[0], info, err
}

// readKey resets page, lets choose pick comments of the thread, and reads them into page.
func (s *Store) readKey(key string, page *Page, choose func(*view) error) error {
	*page = Page{Exact: true, Comments: page.Comments[:0]}
	t, err := s.acquireKey(key)
	if err != nil {
		return err
	} else if t == nil {
		return choose(&view{thread: new(thread)})
	}
	defer s.threads.release(t)
	v := view{thread: t}
	page.Comments, err = v.read(page.Comments, func(v *view) error {
		page.Slot, page.Position, page.Total = v.slot, v.position, int(v.visible)
		return choose(v)
	})
	return err
}

// read runs choose on the thread's current state, under its lock. The texts are read after
// that, so a reader who waits for them to come from the disk does not hold up the writer.
func (v *view) read(dst []Quoted, choose func(*view) error) ([]Quoted, error) {
	v.scratch = scratchPool.Get().(*scratch)
	defer scratchPool.Put(v.scratch)
	v.chunkFirst, v.entries = 0, v.entries[:0]
	err := func() error {
		v.mu.RLock()
		defer v.mu.RUnlock()
		v.header, v.cells = v.thread.header, v.overlay
		return choose(v)
	}()
	if err != nil {
		return dst, err
	}
	return v.readPicked(dst)
}

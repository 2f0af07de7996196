package store

// Fault returns why no batch should begin, or nil: the state table is damaged, or has stalled. Reads go on.
func (s *Store) Fault() error { return s.state.Fault() }

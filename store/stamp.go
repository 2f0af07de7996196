package store

// stampKey holds the last command that the state table is known to have.
var stampKey = []byte{'z'}

// Checkpoint is Sync for a store that holds every command up to position, which it notes in the state table.
func (s *Store) Checkpoint(position uint64) error {
	if err := s.state.Put(map[string][]byte{string(stampKey): le.AppendUint64(nil, position)}); err != nil {
		return err
	}
	return s.Sync()
}

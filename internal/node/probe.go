package node

import (
	"errors"
	"fmt"

	"commentd/internal/pages"
	"commentd/store"
)

// probedThread is no thread's key, since keys have no control characters.
const probedThread = "\x00probe"

// Probe returns nil if reads and the writer are making progress, which a restart would only
// interrupt. They are while they answer, even if a full or damaged disk makes the answer an error.
func (n *Node) Probe() error {
	if _, err := n.Pages.First(probedThread); errors.Is(err, pages.ErrBusy) {
		return fmt.Errorf("read through the page cache: %w", err)
	}
	// A page of this size is never cached, and a first page goes to the head of the gate's line.
	if _, err := n.Pages.Append(nil, probedThread, store.Query{Page: 1, Size: 1}); errors.Is(err, pages.ErrBusy) {
		return fmt.Errorf("read from the store: %w", err)
	}
	before := n.Writer.Position()
	if err := n.Writer.Ping(); err != nil && n.Writer.Position() == before {
		return err
	}
	return nil
}

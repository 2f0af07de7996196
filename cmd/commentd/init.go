package main

import (
	"errors"
	"fmt"

	"commentd/internal/node"
	"commentd/internal/storage/disk"
)

type initCommand struct{ dataFlag }

func (c *initCommand) Run() error {
	if _, err := node.ReadManifest(disk.OS{}, c.Data); err == nil {
		return fmt.Errorf("%s already holds a store, which has been left as it is", c.Data)
	} else if !errors.Is(err, node.ErrNoStore) {
		return err
	}
	n, err := node.Open(c.Data, node.Options{Visitor: true})
	if err != nil {
		return err
	}
	if err := n.Close(); err != nil {
		return err
	}
	_, err = fmt.Printf("created the store %s in %s\n", n.Manifest.ID, c.Data)
	return err
}

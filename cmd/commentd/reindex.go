package main

import (
	"context"
	"errors"

	"commentd/internal/node"
)

type reindexCommand struct{ dataFlag }

func (c *reindexCommand) Run(ctx context.Context) error {
	n, err := node.Open(c.Data, node.Options{MustExist: true, Visitor: true})
	if err != nil {
		return err
	}
	return errors.Join(n.Reindex(ctx), n.Close())
}

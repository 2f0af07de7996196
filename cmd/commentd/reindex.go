package main

import (
	"context"

	"commentd/internal/control"
	"commentd/internal/node"
)

type reindexCommand struct{ dataFlag }

func (c *reindexCommand) Run(ctx context.Context) error {
	return control.Alone(ctx, c.Data, func(ctx context.Context, n *node.Node) error { return n.Reindex(ctx) })
}

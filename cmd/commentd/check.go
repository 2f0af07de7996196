package main

import (
	"context"
	"fmt"

	"commentd/internal/control"
	"commentd/internal/node"
	"commentd/internal/progress"
)

type checkCommand struct{ dataFlag }

func (c *checkCommand) Run(ctx context.Context) error { return control.Alone(ctx, c.Data, check) }

func check(ctx context.Context, n *node.Node) error {
	bar := progress.Count("threads checked", 0)
	checked, err := n.Check(ctx, reportTo(bar))
	bar.Close()
	if err != nil {
		return err
	} else if checked.Problems > 0 {
		return fmt.Errorf("found %d problems among %d threads and the queue", checked.Problems, checked.Threads)
	}
	_, err = fmt.Printf("%d comments in %d threads, and no damage\n", checked.Comments, checked.Threads)
	return err
}

// reportTo counts each thing that has been checked, and prints its problem if it has one.
func reportTo(bar *progress.Bar) func(error) {
	return func(problem error) {
		if bar.Add(1); problem != nil {
			bar.Printf("%v", problem)
		}
	}
}

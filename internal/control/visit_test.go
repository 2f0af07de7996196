package control_test

import (
	"context"
	"fmt"
	"testing"

	"commentd/internal/control"
	"commentd/internal/node"
	. "commentd/internal/testutil/testbed"
)

func TestWorkThatMustBeAloneGivesWayToADaemon(t *testing.T) {
	dir := t.TempDir()
	OK(Must(node.Open(dir, node.Options{})).Close())
	daemon := make(chan *node.Node)
	err := control.Alone(t.Context(), dir, func(ctx context.Context, _ *node.Node) error {
		go func() { daemon <- Must(node.Open(dir, node.Options{})) }()
		<-ctx.Done()
		return ctx.Err()
	})
	Contains(t, "the error", fmt.Sprint(err), "gave way to a daemon")
	OK((<-daemon).Close())
}

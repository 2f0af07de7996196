package node

import (
	"context"
	"io"
)

// background is a goroutine that Close stops and waits for.
type background struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func inBackground(work func(context.Context)) io.Closer {
	ctx, cancel := context.WithCancel(context.Background())
	b := background{cancel, make(chan struct{})}
	go func() {
		defer close(b.done)
		work(ctx)
	}()
	return b
}

func (b background) Close() error {
	b.cancel()
	<-b.done
	return nil
}

// busy reports whether posts or cold reads are waiting, to which background work gives way.
func (n *Node) busy() bool { return n.Writer.Crowded() || n.Pages.Waiting() > 0 }

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"commentd/bench/internal/daemon"
)

// cost is a command's time, and the most memory of its own that it held. Mapped pages of files
// are left out: they are the kernel's cache, which takes them back when it needs to.
type cost struct{ millis, mebibytes float64 }

// costOf runs a command of commentd on core 0, and discards its standard output.
func (b *bench) costOf(args ...string) (c cost, err error) {
	var log strings.Builder
	cmd, begun := b.onCore(0, filepath.Join(b.Bin, "commentd"), args...), time.Now()
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		return c, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-time.After(5 * time.Millisecond):
			c.mebibytes = max(c.mebibytes, daemon.AnonymousMiB(cmd.Process.Pid))
		case err := <-ended:
			if c.millis = time.Since(begun).Seconds() * 1000; err != nil {
				return c, fmt.Errorf("%s: %w\n%s", args[0], err, log.String())
			}
			return c, nil
		}
	}
}

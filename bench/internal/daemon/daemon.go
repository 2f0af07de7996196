// Package daemon runs a commentd for a benchmark, on loopback, and watches what it uses.
package daemon

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"commentd/internal/testutil/child"
)

const watchEvery = 50 * time.Millisecond

// Programs says what to run, and how.
type Programs struct {
	Commentd string
	// Commentbench has the hidden command that serves from a slowed disk.
	Commentbench string
	// Wrap comes before each command line, such as taskset -c 0. It must end by executing its arguments.
	Wrap []string
}

// Daemon is a data directory, and at times a process that serves it. Its methods are for one goroutine.
type Daemon struct {
	Programs
	Data, AdminToken string
	// OpenFiles, if set, limits each process.
	OpenFiles int

	Process *child.Process // nil while stopped
	URL     string

	stopWatching func()
	peakMiB      float64 // belongs to the watcher while there is one
}

// command leaves out the caller's COMMENTD_ variables, which are meant for some other daemon.
func (d *Daemon) command(ctx context.Context, words ...string) *exec.Cmd {
	words = slices.Concat(d.Wrap, words, []string{"--data", d.Data})
	if d.OpenFiles > 0 {
		words = slices.Concat([]string{"sh", "-c", `ulimit -n "$0" && exec "$@"`, fmt.Sprint(d.OpenFiles)}, words)
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "COMMENTD_") })
	cmd.Env = append(cmd.Env, "COMMENTD_ADMIN_TOKEN="+d.AdminToken)
	return cmd
}

// Run runs one of commentd's commands on the data directory. Both in and out may be nil.
func (d *Daemon) Run(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	var log bytes.Buffer
	cmd := d.command(ctx, append([]string{d.Commentd}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &log
	if err := cmd.Run(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("commentd %s: %w\n%s", args[0], err, log.Bytes()[max(0, log.Len()-2000):])
	}
	return nil
}

// Start serves with the default settings and no rate limits, after killing any earlier process. The zero SlowDisk is
// the real one, under commentd itself.
func (d *Daemon) Start(ctx context.Context, disk SlowDisk) (err error) {
	d.Kill()
	words := []string{d.Commentd, "serve"}
	if disk != (SlowDisk{}) {
		words = append([]string{d.Commentbench, "slow-serve"}, disk.flags()...)
	}
	words = append(words, "--listen", "127.0.0.1:0", "--no-rate-limits")
	if d.Process, d.URL, err = child.Serve(d.command(ctx, words...)); err != nil {
		return err
	}
	var watching sync.WaitGroup
	pid, stop := d.Process.PID(), make(chan struct{})
	d.stopWatching = func() { close(stop); watching.Wait() }
	watching.Go(func() {
		for tick := time.Tick(watchEvery); ; {
			d.peakMiB = max(d.peakMiB, AnonymousMiB(pid))
			select {
			case <-tick:
			case <-stop:
				return
			}
		}
	})
	return nil
}

// Kill is kill -9. It does nothing to a daemon that is stopped.
func (d *Daemon) Kill() {
	if d.Process != nil {
		d.stopWatching()
		d.Process.Kill()
		d.Process = nil
	}
}

// PeakMiB returns the most anonymous memory that any of the processes had, or 0 where there is no /proc. The daemon
// must be stopped.
func (d *Daemon) PeakMiB() float64 { return d.peakMiB }

// Usage returns the running process's processor time and anonymous memory, or zeros where there is no /proc.
func (d *Daemon) Usage() (cpu time.Duration, mib float64) {
	return processorTime(d.Process.PID()), AnonymousMiB(d.Process.PID())
}

// Package systemd tells the service manager how a program is doing, as sd_notify(3) describes.
// Under any other parent it does nothing.
package systemd

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strconv"
	"time"

	"commentd/internal/process/sleep"
)

// probesInTimeout is how many probes in a row must fail for the watchdog to end the program.
const probesInTimeout = 6

// Ready says that the program has started.
func Ready() { notify("READY=1") }

// Starting asks for this much more time before Ready is due.
func Starting(more time.Duration) {
	notify("EXTEND_TIMEOUT_USEC=" + strconv.FormatInt(more.Microseconds(), 10))
}

// Stopping says that the program is ending of its own accord.
func Stopping() { notify("STOPPING=1") }

// Alive feeds the watchdog.
func Alive() { notify("WATCHDOG=1") }

// Watch feeds the watchdog each time that probe succeeds, until ctx ends. If the unit has no
// watchdog, it returns at once.
func Watch(ctx context.Context, probe func() error) {
	micros, _ := strconv.ParseInt(os.Getenv("WATCHDOG_USEC"), 10, 64)
	for micros > 0 && sleep.For(ctx, time.Duration(micros)*time.Microsecond/probesInTimeout) {
		if err := probe(); err != nil {
			slog.Warn("not feeding the watchdog", "error", err)
		} else {
			Alive()
		}
	}
}

// notify only logs a failure: what follows from silence is for the manager to decide.
func notify(state string) {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return
	}
	conn, err := net.Dial("unixgram", socket)
	if err == nil {
		if err = conn.SetWriteDeadline(time.Now().Add(time.Second)); err == nil {
			_, err = conn.Write([]byte(state))
		}
		err = errors.Join(err, conn.Close())
	}
	if err != nil {
		slog.Warn("systemd cannot be notified", "state", state, "error", err)
	}
}

package cluster

import (
	"fmt"
	"log/slog"
)

// The oldest NATS server that answers a direct get of several messages. Earlier ones send the first and never say that it is the last.
const oldestMajor, oldestMinor = 2, 11

// batchHeader is on each message of such an answer.
const batchHeader = "Nats-Num-Pending"

func serverTooOld(which string) error {
	return refuse("%s, and commentd needs %d.%d or later: upgrade every NATS server", which, oldestMajor, oldestMinor)
}

// checkServerVersion judges the server that the link has now. A version that it cannot read passes, and fetch finds it out.
func (l *link) checkServerVersion() error {
	var major, minor int
	version := l.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < oldestMajor || (major == oldestMajor && minor < oldestMinor)) {
		return serverTooOld("the NATS server is version " + version)
	}
	return nil
}

// leaveOldServer moves on from a server that is too old, if there is another to try.
func (l *link) leaveOldServer() {
	if l.checkServerVersion() == nil || len(l.Servers()) < 2 {
		return
	}
	if err := l.ForceReconnect(); err != nil {
		slog.Warn("another NATS server cannot be tried", "error", err)
	}
}

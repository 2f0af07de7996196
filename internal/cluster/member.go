// Package cluster makes a node one of several that hold the same store. NATS JetStream orders and
// replicates the commands, and each node feeds that one stream to its own writer. See docs/cluster.md.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"commentd/internal/config"
	"commentd/internal/node"
	"commentd/internal/sleep"
	"commentd/internal/writer"
)

const (
	// patience is how long NATS has to answer.
	patience = 2 * time.Second
	// retryEvery is the pause after a failure.
	retryEvery = 250 * time.Millisecond
)

// Options configure a Member.
type Options struct {
	URLs   string // with commas between them
	Node   string // this one's name
	Stream string

	// Files for NATS, each optional.
	Credentials, CA, Cert, Key string

	// What a new stream keeps.
	MaxAge   time.Duration
	MaxBytes int64
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Validate refuses what cannot work, in the words of the command line.
func (o Options) Validate() error {
	switch {
	case !validName.MatchString(o.Node):
		return errors.New("--cluster needs --node, a name of up to 64 letters, digits, - and _")
	case !validName.MatchString(o.Stream):
		return errors.New("--stream must be a name of up to 64 letters, digits, - and _")
	case (o.Cert == "") != (o.Key == ""):
		return errors.New("--nats-cert and --nats-key go together")
	case o.MaxAge < time.Second || o.MaxBytes < 1:
		return errors.New("--stream-age must be 1s or more, and --stream-mb 1 or more")
	}
	return nil
}

// Member is an open data directory that follows a stream.
type Member struct {
	Node *node.Node
	// Founded says that this node has just created the stream.
	Founded bool

	opts     Options
	instance uint64 // tells this process's messages from all others
	knows    int    // the newest version of commands
	program  string
	conn     *nats.Conn
	js       jetstream.JetStream
	subjects subjects

	outbox outbox
	health health
	roster roster
	secret atomic.Pointer[string] // a fingerprint

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open is node.Open for a node of a cluster. It creates the stream or joins it, and refuses one that the
// directory cannot follow. A directory that has joined before is opened even while NATS is away.
func Open(ctx context.Context, dir string, nodeOpts node.Options, opts Options) (*Member, error) {
	m := &Member{opts: opts, instance: rand.Uint64(), knows: cmp.Or(nodeOpts.Writer.Version, writer.Version), program: config.Version(), stop: func() {}}
	m.outbox.open()
	m.health.following.Store(behind)
	nodeOpts.Writer.Propose, nodeOpts.Desk.OnDuty = m.propose, m.onDuty
	err := m.connect()
	if err == nil {
		err = m.join(ctx, dir, nodeOpts)
	}
	if err == nil {
		err = m.start()
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.registerMetrics()
	// So that a node which has little to catch up on takes writes from its first request.
	for began := time.Now(); m.health.trouble() == behind && time.Since(began) < patience && sleep.For(ctx, 5*time.Millisecond); {
	}
	return m, nil
}

func (m *Member) start() error {
	m.subjects = subjectsOf(m.opts.Stream, m.Node.Manifest.Stream)
	m.roster.begin(m.opts.Node, m.Node.Writer.Place())
	// What does not fit is dropped: a message is then fetched, and a heartbeat soon has a successor.
	stored, beats := make(chan *nats.Msg, 256), make(chan *nats.Msg, maxPeers)
	for subject, line := range map[string]chan *nats.Msg{m.subjects.stored: stored, m.subjects.nodes: beats} {
		if _, err := m.conn.ChanSubscribe(subject, line); err != nil {
			return fmt.Errorf("subscribe to %s: %w", subject, err)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	m.background.Go(func() { m.follow(ctx, stored) })
	m.background.Go(func() { m.send(ctx) })
	m.background.Go(func() { m.beat(ctx, beats) })
	return nil
}

// Close fails the commands that are waiting, and closes the node.
func (m *Member) Close() error {
	m.stop()
	m.background.Wait()
	m.outbox.close()
	if m.conn != nil {
		m.conn.Close()
	}
	if m.Node == nil {
		return nil
	}
	return m.Node.Close()
}

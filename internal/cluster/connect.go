package cluster

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// link is a connection to NATS. The library moves it from server to server by itself.
type link struct {
	*nats.Conn
	js jetstream.JetStream
}

func (m *Member) link() *link { return m.linked.Load() }

// connect fails on wrong options, credentials or certificates. If no server answers, it leaves the connection trying.
func (m *Member) connect() (*link, error) {
	urls, options := m.opts.URLs, m.natsOptions()
	conn, err := nats.Connect(urls, options...)
	if unreachable(err) {
		slog.Warn("NATS cannot be reached yet", "error", err)
		conn, err = nats.Connect(urls, append(options, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &link{conn, js}, nil
}

func (m *Member) subscribe(l *link) error {
	for subject, line := range map[string]chan *nats.Msg{m.subjects.stored: m.stored, m.subjects.nodes: m.beats} {
		if _, err := l.ChanSubscribe(subject, line); err != nil {
			return fmt.Errorf("subscribe to %s: %w", subject, err)
		}
	}
	return nil
}

// replaceClosedLink is needed because the library gives up for good on an error that it does not know.
func (m *Member) replaceClosedLink() error {
	old := m.link()
	if !old.IsClosed() {
		return nil
	}
	fresh, err := m.connect()
	if err != nil {
		return err
	}
	if err := m.subscribe(fresh); err != nil {
		fresh.Close()
		return err
	}
	m.linked.Store(fresh)
	slog.Warn("NATS closed the connection, and there is a new one", "error", old.LastError())
	return nil
}

// unreachable is false if a server has answered, if only with a TLS alert.
func unreachable(err error) bool {
	failed, ofNetwork := errors.AsType[*net.OpError](err)
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) || (ofNetwork && failed.Op != "remote error")
}

func (m *Member) natsOptions() []nats.Option {
	options := []nats.Option{
		nats.Name("commentd " + m.opts.Node),
		nats.MaxReconnects(-1), nats.ReconnectWait(retryEvery), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(patience), nats.FlusherTimeout(patience),
		// A write that has been refused must not be sent minutes later.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrSlowConsumer) {
				slog.Warn("NATS reported an error", "error", err)
			}
		}),
	}
	if m.opts.Credentials != "" {
		options = append(options, withCredentials(m.opts.Credentials))
	}
	if m.opts.CA != "" {
		options = append(options, nats.RootCAs(m.opts.CA))
	}
	if m.opts.Cert != "" {
		options = append(options, nats.ClientCert(m.opts.Cert, m.opts.Key))
	}
	return options
}

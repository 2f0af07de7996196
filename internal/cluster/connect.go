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

// connect fails on wrong options, credentials or certificates. If no server answers, it leaves the connection trying.
func (m *Member) connect() (err error) {
	urls, options := m.opts.URLs, m.natsOptions()
	if m.conn, err = nats.Connect(urls, options...); unreachable(err) {
		slog.Warn("NATS cannot be reached yet", "error", err)
		m.conn, err = nats.Connect(urls, append(options, nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return fmt.Errorf("connect to NATS: %w", err)
	}
	m.js, err = jetstream.New(m.conn, jetstream.WithDefaultTimeout(patience))
	return err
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
		options = append(options, nats.UserCredentials(m.opts.Credentials))
	}
	if m.opts.CA != "" {
		options = append(options, nats.RootCAs(m.opts.CA))
	}
	if m.opts.Cert != "" {
		options = append(options, nats.ClientCert(m.opts.Cert, m.opts.Key))
	}
	return options
}

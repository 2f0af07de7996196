// Package api is the HTTP interface: routes, who may call them, and the checks on what they are
// sent. It is described in docs/api.md.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"commentd/internal/api/ratelimit"
	"commentd/internal/cluster"
	"commentd/internal/node"
	"commentd/internal/site/identity"
	"commentd/internal/site/netrange"
	"commentd/internal/site/threadkey"
)

// Options configure a Server. Zero values mean the defaults.
type Options struct {
	// Files are served beside the API, each at its path.
	Files map[string][]byte
	// Timeout is how long a client may take to send a request, to take its reply, or to stay idle: 60 s.
	Timeout time.Duration
	// MaxConnections is the most that one listener has, if the limit on open files allows: 16,384.
	MaxConnections int
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies netrange.Set
	NoRateLimits   bool
	// Cluster is nil on a single node.
	Cluster *cluster.Member
}

// Server answers for one node, on any number of listeners.
type Server struct {
	node       *node.Node
	authority  *identity.Authority
	keys       threadkey.Memo
	aliases    [1024]atomic.Pointer[resolved]
	opts       Options
	limiter    *ratelimit.Limiter // nil with NoRateLimits
	hinted     atomic.Bool        // at --trusted-proxies
	forwarders netrange.Forwarders
	router     router
	metrics    metrics
}

// New returns a Server. A node can have only one.
func New(n *node.Node, authority *identity.Authority, opts Options) *Server {
	opts.Timeout, opts.MaxConnections = cmp.Or(opts.Timeout, time.Minute), cmp.Or(opts.MaxConnections, maxConnections)
	s := &Server{node: n, authority: authority, opts: opts, metrics: newMetrics(n.Metrics)}
	if !opts.NoRateLimits {
		s.limiter = ratelimit.New()
	}
	s.registerProxyMetric()
	authority.TrustAccounts(n.Store)
	s.keys.Tracking = n.Manifest.Tracking
	s.router = newRouter(slices.Concat(s.routes(), pprofRoutes(), fileRoutes(opts.Files)), s.metrics)
	return s
}

// Side says whom a listener is for.
type Side int

const (
	// Public is a listener that anyone may reach.
	Public Side = iota
	// Private is a listener that only operators can reach, where /metrics needs no token and /debug/pprof/ is served.
	Private
)

// Serve answers on a listener until ctx ends. It then closes the listener, and returns once
// every request that has begun has been answered, or has timed out.
func (s *Server) Serve(ctx context.Context, inner net.Listener, side Side) error {
	listener, err := guard(inner, s.opts)
	if err != nil {
		return err
	}
	crew := startCrew(listener, func(c *conn) { s.answerAll(c, side) })
	defer crew.stop()
	failed := make(chan error, 1)
	go func() { failed <- crew.accept() }()
	select {
	case err := <-failed:
		return errors.Join(fmt.Errorf("serve on %s: %w", listener.Addr(), err), listener.Close())
	case <-ctx.Done():
		defer func() { <-failed }()
		return listener.Close()
	}
}

// Package serve is the daemon: its flags, and the wiring of a node to its listeners.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"commentd/internal/api"
	"commentd/internal/control"
	"commentd/internal/demo"
	"commentd/internal/disk"
	"commentd/internal/identity"
	"commentd/internal/netrange"
	"commentd/internal/node"
	"commentd/internal/processors"
	"commentd/internal/systemd"
	"commentd/static"
)

// Command is the command line of the daemon.
type Command struct {
	Data         string `required:"" placeholder:"DIR" help:"The data directory."`
	NoCreate     bool   `help:"Refuse a directory that holds no store, as one whose volume is not mounted."`
	Listen       string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to serve (${default})."`
	AdminListen  string `placeholder:"ADDR" help:"A second, private address, where /metrics needs no token."`
	Demo         bool   `help:"Serve a demo at /, and put sample comments in a store that is still empty."`
	NoRateLimits bool   `help:"Limit nobody's rate of requests, for load tests."`

	TrustedProxies []string `placeholder:"CIDR,…" help:"The proxies whose X-Forwarded-For is believed. None is by default."`
	proxies        netrange.Set

	CacheMB    uint16 `name:"cache-mb" default:"64" help:"Memory for rendered pages, in MiB."`
	ReserveMB  uint32 `name:"reserve-mb" default:"64" help:"Refuse posts while the disk has fewer MiB free than this."`
	RetainMB   uint32 `name:"retain-mb" default:"1024" help:"The most that the queue keeps for a consumer that has fallen behind, in MiB."`
	ExactPages uint16 `default:"100" help:"Pages at either end of a thread that are always exact."`

	PackAfter time.Duration `default:"168h" help:"Fold a small thread into a pack once its last comment is this old. 0s folds none."`

	clusterFlags `group:"Cluster"`

	// FS replaces the file system, for benchmarks.
	FS disk.FS `kong:"-"`
}

// Help is shown below the summary.
func (*Command) Help() string {
	return `It creates the data directory, unless given --no-create, and refuses one that another daemon holds. The admin's token is in DIR/admin-token, unless COMMENTD_ADMIN_TOKEN is set. Readers sign in with JWTs from your CMS if COMMENTD_JWT_SECRET is set.

Examples:

	commentd serve --data data --demo
	commentd serve --data /var/lib/commentd --admin-listen 127.0.0.1:9090
	commentd serve --config /etc/commentd/commentd.toml
	commentd serve --data /var/lib/commentd --cluster nats://nats-a,nats://nats-b,nats://nats-c --node a`
}

// Validate is called by the parser.
func (c *Command) Validate() error {
	if c.CacheMB == 0 || c.ReserveMB == 0 || c.RetainMB == 0 || c.ExactPages == 0 {
		return errors.New("--cache-mb, --reserve-mb, --retain-mb and --exact-pages must be 1 or more")
	}
	if c.PackAfter < 0 {
		return errors.New("--pack-after must not be negative")
	}
	for _, given := range c.TrustedProxies {
		proxies, err := netrange.Parse(given)
		if err != nil {
			return fmt.Errorf("--trusted-proxies: %w", err)
		}
		c.proxies = append(c.proxies, proxies)
	}
	return c.check()
}

// Run serves until ctx ends.
func (c *Command) Run(ctx context.Context) (err error) {
	if err := c.expectStore(); err != nil {
		return err
	}
	opts := node.Options{MustExist: c.NoCreate, PackAfter: c.PackAfter, FS: c.FS}
	opts.Pages.CacheBytes = int64(c.CacheMB) << 20
	opts.Writer.ReserveBytes = int64(c.ReserveMB) << 20
	opts.Queue.RetainBytes = int64(c.RetainMB) << 20
	opts.Store.ExactPages = int(c.ExactPages)
	n, err := c.open(ctx, c.Data, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()

	server, err := c.newServer(n)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { processors.Adjust(ctx, n.Writer.Stalled); return nil })
	if err = c.start(ctx, group, n.Node, server); err == nil {
		systemd.Ready()
		systemd.Watch(ctx, n.Probe)
		<-ctx.Done()
		systemd.Stopping()
		slog.Info("stopping")
	}
	cancel()
	return errors.Join(err, group.Wait())
}

// expectStore enforces --no-create before a node of a cluster can create a stream.
func (c *Command) expectStore() error {
	_, err := node.ReadManifest(disk.OrOS(c.FS), c.Data)
	if !c.NoCreate || !errors.Is(err, node.ErrNoStore) {
		return nil
	}
	remedy := `To bring a site back, use "commentd restore"; to start a new one, run "commentd init --data %s"`
	if c.Cluster != "" {
		remedy = `To add a node, "commentd restore" another node's backup; while the cluster is new, "commentd init --data %s" will do`
	}
	return fmt.Errorf("%w, and --no-create is set: check --data, and that its volume is mounted. "+remedy, err, c.Data)
}

func (c *Command) newServer(n opened) (*api.Server, error) {
	adminToken, err := secret(n.Node, "COMMENTD_ADMIN_TOKEN", "admin-token")
	if err != nil {
		return nil, err
	}
	siteSecret, err := secret(n.Node, "COMMENTD_SITE_SECRET", "site-secret")
	if err != nil {
		return nil, err
	}
	authority := identity.New(adminToken, siteSecret)
	if secret := os.Getenv("COMMENTD_JWT_SECRET"); secret != "" {
		if err := authority.TrustCMS(secret, n.Manifest.AuthorSalt); err != nil {
			return nil, fmt.Errorf("COMMENTD_JWT_SECRET: %w", err)
		}
	}
	if n.member != nil {
		n.member.Share(siteSecret, os.Getenv("COMMENTD_JWT_SECRET"))
	}
	if c.Demo && (n.member == nil || n.member.Founded) {
		if err := demo.Seed(n.Node); err != nil {
			return nil, err
		}
	}
	opts := api.Options{Files: static.Files(c.Demo), TrustedProxies: c.proxies, NoRateLimits: c.NoRateLimits, Cluster: n.member}
	return api.New(n.Node, authority, opts), nil
}

// secret is never a flag, which other users of the machine could read.
func secret(n *node.Node, variable, file string) (string, error) {
	if value := os.Getenv(variable); value != "" {
		return value, nil
	}
	return n.Secret(file)
}

// start opens each listener, and leaves it to the group.
func (c *Command) start(ctx context.Context, group *errgroup.Group, n *node.Node, server *api.Server) error {
	if socket, err := control.Listen(n); err != nil {
		slog.Warn("other commands cannot reach this daemon", "error", err)
	} else {
		group.Go(func() error { return control.Serve(ctx, n, socket) })
	}
	listen := func(address string, side api.Side, message string) error {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		group.Go(func() error { return server.Serve(ctx, listener, side) })
		slog.Info(message, "url", fmt.Sprintf("http://%s/", listener.Addr()), "data", n.Dir)
		if c.Demo && side == api.Public && os.Getenv("COMMENTD_ADMIN_TOKEN") == "" {
			slog.Info("to moderate the demo, sign in with the admin's token",
				"console", fmt.Sprintf("http://%s/admin/", listener.Addr()), "token_file", filepath.Join(n.Dir, "admin-token"))
		}
		return nil
	}
	if c.AdminListen != "" {
		if err := listen(c.AdminListen, api.Private, "listening for operators"); err != nil {
			return fmt.Errorf("--admin-listen: %w", err)
		}
	}
	if err := listen(c.Listen, api.Public, "serving"); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	return nil
}

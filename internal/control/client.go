package control

import (
	"errors"
	"fmt"
	"net"
	"net/rpc"

	"commentd/internal/disk"
	"commentd/internal/node"
	"commentd/internal/writer"
)

// Client is a data directory, opened here or reached through its daemon.
type Client struct {
	Manifest node.Manifest

	local  *node.Node
	remote *rpc.Client
}

// Attach opens a data directory, or connects to the daemon that has it open.
func Attach(dir string, opts node.Options) (*Client, error) {
	n, err := node.Open(dir, opts)
	if err == nil {
		return &Client{Manifest: n.Manifest, local: n}, nil
	} else if !errors.Is(err, disk.ErrLocked) {
		return nil, err
	}
	c := new(Client)
	if c.Manifest, err = node.ReadManifest(disk.OS{}, dir); err != nil {
		return nil, err
	}
	err = atSocket(dir, func(address *net.UnixAddr) error {
		conn, err := net.DialUnix("unix", nil, address)
		if err == nil {
			c.remote = rpc.NewClient(conn)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the data directory %s is in use by a commentd that does not answer: %w", dir, err)
	}
	return c, nil
}

// Import is writer.Import.
func (c *Client) Import(command *writer.Import) (result writer.ImportResult, err error) {
	if c.local != nil {
		return c.local.Writer.Import(command)
	}
	if err = c.remote.Call("Node.Import", command, &result); err != nil {
		err = fmt.Errorf("ask the daemon: %w", err)
	}
	return result, err
}

// Close releases the directory, or the connection.
func (c *Client) Close() error {
	if c.local != nil {
		return c.local.Close()
	}
	return c.remote.Close()
}

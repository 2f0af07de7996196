package node

import (
	"fmt"

	"commentd/internal/writer"
)

// StreamID names the stream of commands that a store follows. It is 0 for a single node.
type StreamID uint64

// Join gives the store its cluster's manifest. Nothing may be using the node yet.
func (n *Node) Join(m Manifest) error {
	m.Version = n.Manifest.Version // which is that of the directory, whatever the stream began with
	n.Manifest = m
	return m.write(n.fs, n.Dir)
}

// guardReplica keeps a node of a cluster from being changed outside its stream. Visitors may still read it.
func (n *Node) guardReplica(opts *Options) error {
	if n.Manifest.Stream == 0 || opts.Writer.Propose != nil {
		return nil
	}
	if !opts.Visitor {
		return fmt.Errorf(`%s belongs to a cluster: serve it with --cluster and --node, or make a single node of it with "commentd backup" and "commentd restore"`, n.Dir)
	}
	opts.Writer.Propose = func(*writer.Proposal) error {
		return fmt.Errorf("%s belongs to a cluster, and can be changed only while its daemon runs", n.Dir)
	}
	return nil
}

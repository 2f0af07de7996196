package backup_test

import (
	"fmt"
	"net/rpc"
	"os"
	"path/filepath"
	"testing"

	"commentd/internal/control"
	"commentd/internal/node"
	. "commentd/internal/testutil/testbed"
)

// olderService is that of a daemon which cannot check.
type olderService struct{}

func (olderService) Position(bool, *uint64) error { return nil }

func TestADaemonThatCannotCheckIsNotTakenForDamage(t *testing.T) {
	n := Must(node.Open(t.TempDir(), node.Options{}))
	defer func() { OK(n.Close()) }()
	listener, server := Must(control.Listen(n)), rpc.NewServer()
	defer func() { OK(listener.Close()) }()
	OK(server.RegisterName("Node", olderService{}))
	go server.Accept(listener)

	source, backups := (&site{Node: n}).source(), t.TempDir()
	source.Check = control.CheckForBackup
	err := source.WriteFile(t.Context(), filepath.Join(backups, "b.tar"), false)
	Contains(t, "the error", fmt.Sprint(err), "no backup has been made", "older commentd: restart it")
	Equal(t, "files written", len(Must(os.ReadDir(backups))), 0)
}

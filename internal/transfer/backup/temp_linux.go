package backup

import (
	"os"

	"golang.org/x/sys/unix"
)

// hasNoWriter reports whether it is certain that no process has the file open for writing. Only then
// does Linux grant a read lease, which ends when the file is closed.
func hasNoWriter(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return err == nil
}

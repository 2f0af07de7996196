//go:build !linux

package backup

import "os"

// hasNoWriter reports whether it is certain that no process has the file open for writing, which only Linux tells.
func hasNoWriter(*os.File) bool { return false }

//go:build !linux

package daemon

import (
	"errors"
	"os"
)

func evict(*os.File) error { return errors.ErrUnsupported }

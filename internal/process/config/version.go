package config

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// VersionCommand prints the program's name and version, and what it was built with and for.
type VersionCommand struct{}

// Help is what --help says below the summary.
func (VersionCommand) Help() string {
	return "It also names the Go release and the platform.\n\nExamples:\n\n\tcommentd version\n\tarchiver version"
}

// Run prints them on one line.
func (VersionCommand) Run(app *kong.Context) error {
	_, err := fmt.Println(app.Model.Name, Version(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return err
}

// Version returns the version that Go took from the repository's tag or commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

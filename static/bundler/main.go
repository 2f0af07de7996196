// Bundler writes static/generated from the widget's sources. "go generate ./static" runs it.
// It is a program of its own so that esbuild is no part of the daemon.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const outputDir = "generated"

// entryPoints each give one file, which is served under /static/.
var entryPoints = []api.EntryPoint{
	{InputPath: "widget/main.js", OutputPath: "commentd"},
	{InputPath: "widget/commentd.css", OutputPath: "commentd"},
}

func main() {
	if err := generate("."); err != nil {
		log.Fatal(err)
	}
}

// generate replaces the generated files in dir, unless the sources have a fault.
func generate(dir string) error {
	result, err := bundle(dir)
	if err != nil {
		return err
	}
	output := filepath.Join(dir, outputDir)
	if err := os.RemoveAll(output); err != nil {
		return err
	}
	if err := os.Mkdir(output, 0o755); err != nil {
		return err
	}
	for _, file := range result.OutputFiles {
		if err := os.WriteFile(file.Path, file.Contents, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// bundle builds the sources in dir, and writes nothing. A warning is an error.
func bundle(dir string) (api.BuildResult, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return api.BuildResult{}, err
	}
	result := api.Build(api.BuildOptions{
		AbsWorkingDir:       dir,
		EntryPointsAdvanced: entryPoints,
		Outdir:              outputDir,
		Bundle:              true,
		// Sites load the widget as a classic script. That can still import() a module by its address.
		Format:            api.FormatIIFE,
		Target:            api.ES2022,
		TsconfigRaw:       `{"compilerOptions": {"alwaysStrict": true}}`,
		Charset:           api.CharsetUTF8,
		MinifyWhitespace:  true,
		MinifyIdentifiers: true,
		MinifySyntax:      true,
		Metafile:          true,
	})
	if faults := append(result.Errors, result.Warnings...); len(faults) > 0 {
		return result, fmt.Errorf("bundle the widget:\n%s", strings.Join(api.FormatMessages(faults, api.FormatMessagesOptions{}), ""))
	}
	return result, nil
}

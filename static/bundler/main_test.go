package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "commentd/internal/testutil/testbed"
)

func TestTheGeneratedFilesAreFresh(t *testing.T) {
	built := Must(bundle("..")).OutputFiles
	for _, file := range built {
		if committed, _ := os.ReadFile(file.Path); !bytes.Equal(committed, file.Contents) {
			t.Errorf("%s is not what the sources give: run go generate ./static", file.Path)
		}
	}
	Equal(t, "the number of generated files", len(Must(os.ReadDir(filepath.Join("..", outputDir)))), len(built))
}

func TestEveryModuleOfTheWidgetIsBundled(t *testing.T) {
	inputs := Must(bundle("..")).Metafile
	for _, entry := range Must(os.ReadDir("../widget")) {
		if !strings.HasSuffix(entry.Name(), ".d.ts") {
			Contains(t, "the bundle's inputs", inputs, `"widget/`+entry.Name()+`"`)
		}
	}
}

func TestAFaultInTheSourcesIsNamedAndKeepsTheOutput(t *testing.T) {
	dir := t.TempDir()
	OK(os.CopyFS(filepath.Join(dir, "widget"), os.DirFS("../widget")))
	OK(generate(dir))
	script := filepath.Join(dir, outputDir, "commentd.js")
	before := Must(os.ReadFile(script))
	OK(os.WriteFile(filepath.Join(dir, "widget/main.js"), []byte(`import { absent } from "./dom.js"; absent();`), 0o644))
	Contains(t, "the error", fmt.Sprint(generate(dir)), "widget/main.js:1", "absent")
	Equal(t, "the script is as it was", bytes.Equal(Must(os.ReadFile(script)), before), true)
}

func TestTheProgramsDoNotContainEsbuild(t *testing.T) {
	packages := string(Must(exec.Command("go", "list", "-deps", "commentd/cmd/...").Output()))
	Contains(t, "the programs' packages", packages, "commentd/static\n")
	Equal(t, "esbuild is among them", strings.Contains(packages, "esbuild"), false)
}

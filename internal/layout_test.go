package internal_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "commentd/internal/testutil/testbed"
)

func TestImportsPointDownTheTableInTheArchitecture(t *testing.T) {
	_, table, _ := strings.Cut(string(Must(os.ReadFile("../docs/architecture.md"))), "| Package | Job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := regexp.MustCompile(`(?m)^\| ([^|]*) \|`).FindAllStringSubmatch(table, -1)
	rowOf := func(path string) int {
		return slices.IndexFunc(rows, func(row []string) bool {
			return slices.ContainsFunc(strings.Split(row[1], ", "), func(name string) bool {
				return strings.HasPrefix(path+"/", "commentd/"+strings.Trim(name, "`")+"/")
			})
		})
	}
	listed := Must(exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../cmd/...").Output())
	for line := range strings.Lines(string(listed)) {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, "commentd/") })
		for _, imported := range paths {
			if rowOf(imported) < max(rowOf(paths[0]), 0) {
				t.Errorf("%s imports %s, which is above it or not in the table", paths[0], imported)
			}
		}
	}
}

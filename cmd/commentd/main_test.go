package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	. "commentd/internal/testutil/testbed"
)

const exampleConfig = "../../deploy/commentd.toml"

func parse(args ...string) (*commands, *kong.Context, error) {
	cli := new(commands)
	parsed, err := kong.Must(cli).Parse(args)
	return cli, parsed, err
}

func TestTheExampleConfigHasEveryFlagAndItsDefault(t *testing.T) {
	uncommented := regexp.MustCompile(`(?m)^#(\S+ = )`).ReplaceAllString(string(Must(os.ReadFile(exampleConfig))), "$1")
	path := filepath.Join(t.TempDir(), "c.toml")
	OK(os.WriteFile(path, []byte(uncommented), 0o600))
	asShipped, parsed, err := parse("serve", "--config", exampleConfig)
	OK(err)
	withDefaults, _, err := parse("serve", "--config", path)
	OK(err)
	Equal(t, "the flags, with the defaults uncommented", withDefaults.Serve, asShipped.Serve)
	for _, flag := range parsed.Selected().Flags {
		Contains(t, "the example", uncommented, "\n"+flag.Name+" = ")
	}
}

func TestEveryCommandIsInTheManualAndHasExamplesThatParse(t *testing.T) {
	manual, example := string(Must(os.ReadFile("../../docs/commands.md"))), regexp.MustCompile(`(?m)(?:^[\t ]+|\| )commentd ([^|>\n]*)`)
	for _, command := range kong.Must(new(commands)).Model.Leaves(true) {
		Contains(t, "docs/commands.md", manual, "`commentd "+command.Name)
		for _, flag := range command.Flags {
			Contains(t, "docs/commands.md", manual, "--"+flag.Name)
		}
		var shown []string
		for _, match := range example.FindAllStringSubmatch(command.Detail, -1) {
			args := strings.Fields(strings.ReplaceAll(match[1], "/etc/commentd/commentd.toml", exampleConfig))
			if _, _, err := parse(args...); err != nil {
				t.Errorf("commentd %s: %v", match[1], err)
			}
			shown = append(shown, args[0])
		}
		if !slices.Contains(shown, command.Name) {
			t.Errorf("the help of %s has no example", command.Name)
		}
	}
}

package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// File is the flag that names a config file. Its keys are the names of the other flags.
type File string

// BeforeResolve is called by kong, with or without the flag, once the arguments have been read.
func (File) BeforeResolve(ctx *kong.Context, trace *kong.Path) error {
	path := string(ctx.FlagValue(trace.Flag).(File))
	if path == "" {
		return nil
	}
	values, err := readFile(path)
	if err == nil {
		err = refuseUnknown(values, ctx.Model)
	}
	if err != nil {
		return fmt.Errorf("the config file %s: %w", path, err)
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
			return nil, nil // kong itself would let the file win
		}
		return values[flag.Name], nil
	}))
	return nil
}

// readFile returns each value as it would be spelled on the command line.
func readFile(path string) (map[string]any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	} else if len(content) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d bytes", maxFileBytes)
	}
	var given map[string]any
	if err := toml.Unmarshal(content, &given); err != nil {
		return nil, locate(err, content)
	}
	values := map[string]any{}
	for key, value := range given {
		switch value.(type) {
		case map[string]any:
			return nil, fmt.Errorf("[%s] is a table, and keys belong at the top level", key)
		case []any:
		default:
			value = fmt.Sprint(value)
		}
		name := strings.ReplaceAll(key, "_", "-")
		if values[name] != nil {
			return nil, fmt.Errorf("%s is set twice, with hyphens and with underscores", name)
		}
		values[name] = value
	}
	return values, nil
}

// locate adds the line to a syntax error, but not its text, which may have a password. The parser
// names only the first byte of a character that was pasted from a web page, so that is named here.
func locate(err error, content []byte) error {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, column := decodeErr.Position()
	if lines := bytes.Split(content, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
		if r, size := utf8.DecodeRune(lines[line-1][column-1:]); size > 1 {
			return fmt.Errorf("line %d: %#U cannot stand here: use plain spaces, and put text in plain quotation marks", line, r)
		}
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func refuseUnknown(values map[string]any, app *kong.Application) error {
	unknown := maps.Clone(values)
	for _, command := range app.Leaves(false) {
		for _, flag := range slices.Concat(command.AllFlags(false)...) {
			delete(unknown, flag.Name)
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("there is no flag for %q", slices.Sorted(maps.Keys(unknown)))
	}
	return nil
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"commentd/internal/control"
	"commentd/internal/importer"
	"commentd/internal/node"
	"commentd/internal/progress"
)

type importCommand struct {
	dataFlag
	JSON   bool     `name:"json" help:"Print the counts as one JSON object."`
	Source string   `default:"jsonl" placeholder:"NAME" help:"The system that the files come from; ids are unique within it (${default})."`
	Files  []string `arg:"" name:"file" help:"Files to import, or - for standard input."`
}

func (c *importCommand) Run(ctx context.Context) (err error) {
	for _, path := range c.Files { // a mistyped name should not leave half an import behind
		if _, err := os.Stat(path); err != nil && path != "-" {
			return err
		}
	}
	client, err := control.Attach(ctx, c.Data, node.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()

	im := &importer.Importer{Sink: client, Manifest: client.Manifest, Source: c.Source}
	for _, path := range c.Files {
		if err = importFile(ctx, im, path); err != nil {
			err = fmt.Errorf("import %s: %w", path, err)
			break
		}
	}
	if im.Totals.Orphans > 0 {
		fmt.Fprintf(os.Stderr, "%d replies came before their parent or have none, and are top-level comments\n", im.Totals.Orphans)
	}
	if im.Totals.Rejected > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d lines were left out: correct them and import again", im.Totals.Rejected, im.Totals.Read))
	}
	return errors.Join(err, c.print(im.Totals))
}

func importFile(ctx context.Context, im *importer.Importer, path string) (err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	bar := progress.Bytes(info.Name(), info.Size())
	defer bar.Close()
	im.Reject = func(line int, cause error) { bar.Printf("%s:%d: %v", path, line, cause) }
	return im.Import(ctx, io.TeeReader(file, bar))
}

func (c *importCommand) print(t importer.Totals) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(t)
	}
	_, err := fmt.Printf("read %d, imported %d, updated %d, skipped %d\n", t.Read, t.Imported, t.Updated, t.Skipped)
	return err
}

// Package importer takes over comments from files, in bounded memory. Importing a file again
// adds nothing twice. The format is described in docs/importing.md.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"commentd/internal/node"
	"commentd/internal/writer"
)

// A command ends at either of these, so that a running daemon's posts are never held up for long.
const (
	maxCommandComments = 1000
	maxCommandBytes    = 1 << 20
)

// Sink is the writer of the store, in this process or in a daemon.
type Sink interface {
	Import(*writer.Import) (writer.ImportResult, error)
}

// Importer reads files into one store.
type Importer struct {
	Sink     Sink
	Manifest node.Manifest
	// Source names the system that the files come from. Ids are unique within it.
	Source string
	// Reject is told of each record that is left out. The rest of the file still goes in.
	Reject func(line int, cause error)

	// Totals counts the comments of all files so far.
	Totals Totals
}

// Totals counts comments. Those that were read and are in no other count were rejected, or lost
// to an error.
type Totals struct {
	Read     int `json:"read"`
	Imported int `json:"imported"`
	Updated  int `json:"updated"`
	Skipped  int `json:"skipped"`

	Rejected int `json:"-"`
	Orphans  int `json:"-"` // imported as top-level comments, because their parent was not there
}

// Import reads one file. After an error, what came before it has been imported.
func (im *Importer) Import(ctx context.Context, file io.Reader) error {
	commands := make(chan []writer.ImportedComment)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return im.write(commands) })
	readErr := im.read(file, func(comments []writer.ImportedComment) error {
		select {
		case commands <- comments:
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	close(commands)
	if err := group.Wait(); err != nil {
		return err
	}
	return readErr
}

// read parses the next command while write is busy with the last.
func (im *Importer) read(file io.Reader, send func([]writer.ImportedComment) error) (err error) {
	var names namer
	defer func() { err = errors.Join(err, names.close()) }()
	var comments []writer.ImportedComment
	size := 0
	err = eachLine(file, func(number int, line []byte) error {
		im.Totals.Read++
		comment, err := im.parse(line)
		if err == nil {
			if err = names.name(&comment, number); err != nil && !errors.Is(err, errIDTaken) {
				return err
			}
		}
		if err != nil {
			im.Totals.Rejected++
			im.Reject(number, err)
			return nil
		}
		if comments, size = append(comments, comment), size+len(line); len(comments) < maxCommandComments && size < maxCommandBytes {
			return nil
		}
		full := comments
		comments, size = make([]writer.ImportedComment, 0, len(full)), 0
		return send(full)
	})
	if len(comments) > 0 {
		err = errors.Join(err, send(comments))
	}
	return err
}

func (im *Importer) write(commands <-chan []writer.ImportedComment) error {
	for comments := range commands {
		result, err := im.Sink.Import(&writer.Import{Time: time.Now(), Comments: comments})
		if err != nil {
			return fmt.Errorf("store the comments: %w", err)
		}
		im.Totals.Imported += result.Imported
		im.Totals.Updated += result.Updated
		im.Totals.Skipped += result.Skipped
		im.Totals.Orphans += result.Orphans
	}
	return nil
}

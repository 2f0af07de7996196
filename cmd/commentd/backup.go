package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"commentd/internal/backup"
	"commentd/internal/progress"
)

type backupCommand struct {
	dataFlag
	File string `arg:"" help:"The file to write, or - for standard output."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	bar := progress.Count("bytes written", 0)
	defer bar.Close()
	if c.File != "-" {
		return backup.WriteFile(ctx, c.Data, c.File, bar)
	} else if term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("standard output is a terminal: redirect it, or name a file")
	}
	signal.Ignore(syscall.SIGPIPE) // so that a reader who goes away is an error, and the pin is removed
	return backup.Write(ctx, c.Data, io.MultiWriter(os.Stdout, bar))
}

type restoreCommand struct {
	dataFlag
	File string `arg:"" help:"The backup, or - for standard input."`
}

func (c *restoreCommand) Run(ctx context.Context) (err error) {
	file, name := os.Stdin, "standard input"
	if c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		name = c.File
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	read, checking := progress.Bytes(info.Name(), info.Size()), progress.Count("threads checked", 0)
	checked, err := backup.Restore(ctx, c.Data, name, io.TeeReader(file, read), reportTo(checking))
	read.Close()
	checking.Close()
	if err != nil {
		return err
	} else if checked.Problems > 0 {
		return fmt.Errorf(`the backup is whole, but the store had %d problems when it was taken: %s can be served, and "commentd check --repair" mends what it can`,
			checked.Problems, c.Data)
	}
	_, err = fmt.Printf("restored %d comments in %d threads\n", checked.Comments, checked.Threads)
	return err
}

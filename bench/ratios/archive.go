package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/sqlserver"
)

const (
	insertConnections = 64
	archivedComments  = 50_000
	// maxArchiveRounds keeps the benchmark short, since each round archives a whole store.
	maxArchiveRounds = 3
)

func archiving(whole *bench) error {
	b := *whole
	b.Runs = min(b.Runs, maxArchiveRounds)
	if err := b.archiveRates(); err != nil {
		return err
	}
	return whole.postsBesideDeadDatabase()
}

func (b *bench) archiveRates() error {
	database, err := b.startMariaDB("archive-sql")
	if err != nil {
		return err
	}
	defer database.Kill()
	small, large := b.path("archived"), b.path("archived-more")
	for data, count := range map[string]int{small: archivedComments, large: 4 * archivedComments} {
		// A consumer that has seen nothing makes the queue keep everything, so the archiver follows and does not copy.
		if _, err := b.importComments(data, 1, inLargeThread); err != nil {
			return err
		}
		if _, _, err := b.archiveOnce(database, data); err != nil {
			return err
		}
		if _, err := b.importComments(data, count, func(i int) string { return fmt.Sprint("story/", i/100%50) }); err != nil {
			return err
		}
	}
	var memory series
	rates, err := b.rounds(func() (float64, error) { return b.insertRate(database) }, func() (float64, error) {
		seconds, peak, err := b.archiveOnce(database, large) // in which creating the schema weighs less
		memory = append(memory, peak)
		return 4 * archivedComments / seconds, err
	})
	if err != nil {
		return err
	}
	report("archived comments", rates[1], fmt.Sprintf("single-row inserts at %d connections", insertConnections), rates[0], "a second")
	_, peak, err := b.archiveOnce(database, small)
	if err == nil {
		report("peak memory to archive 200,000 comments", series{memory.median()}, "50,000", series{peak}, "MiB")
	}
	return err
}

func (b *bench) archiver(args ...string) *exec.Cmd {
	return b.onCore(1, filepath.Join(b.Bin, "archiver"), args...)
}

// archiveOnce fills a new archive, and returns the seconds and the most MiB that it took.
func (b *bench) archiveOnce(database *sqlserver.Server, data string) (seconds, peak float64, err error) {
	if err := database.Exec("DROP DATABASE IF EXISTS archive; CREATE DATABASE archive"); err != nil {
		return 0, 0, err
	}
	syscall.Sync()
	cmd, begun := b.archiver("run", "--once", "--data", data, "--dsn", database.DSN("root", "archive")), time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("archive: %w\n%s", err, output)
	}
	return time.Since(begun).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024, nil
}

// insertRate commits rows to the plain table one at a time. That table has a quarter of the archive's columns.
func (b *bench) insertRate(database *sqlserver.Server) (rate float64, err error) {
	db, err := sql.Open("mysql", database.DSN("root", "plain"))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxIdleConns(insertConnections)
	insert, err := db.Prepare("INSERT INTO comments (thread, name, text) VALUES (?, ?, ?)")
	if err != nil {
		return 0, err
	}
	syscall.Sync()
	if _, err := b.insertFor(insert, b.Duration/4); err != nil { // so that connecting and preparing are not timed
		return 0, err
	}
	return b.insertFor(insert, b.Duration)
}

func (b *bench) insertFor(insert *sql.Stmt, duration time.Duration) (rate float64, err error) {
	var group errgroup.Group
	var inserted atomic.Int64
	begun := time.Now()
	for range insertConnections {
		group.Go(func() (err error) {
			for err == nil && time.Since(begun) < duration {
				i := int(inserted.Add(1))
				_, err = insert.Exec(fmt.Sprint("story/", i/100%50), fmt.Sprint("网友", i), b.texts[i%len(b.texts)])
			}
			return err
		})
	}
	err = group.Wait()
	return float64(inserted.Load()) / time.Since(begun).Seconds(), err
}

var retrying = regexp.MustCompile(`will try again`)

// postsBesideDeadDatabase gives the archiver the daemon's core, and a socket on which nothing listens.
func (b *bench) postsBesideDeadDatabase() error {
	data := b.path("archive-posts")
	daemon, reader, err := b.serve(data)
	if err != nil {
		return err
	}
	defer daemon.Kill()
	posts, err := b.postLoad(reader)
	if err != nil {
		return err
	}
	archiver, err := child.Start(b.onCore(0, filepath.Join(b.Bin, "archiver"), "run", "--data", data, "--dsn", "root@unix("+b.path("dead")+")/archive"))
	if err != nil {
		return err
	}
	defer archiver.Kill()
	if _, err := archiver.Await(retrying); err != nil {
		return err
	}
	beside := func() (float64, error) {
		syscall.Sync()
		return b.rate(posts)()
	}
	rates, err := b.rounds(without(archiver, b.rate(posts)), beside)
	if err != nil {
		return err
	}
	report("posts while the archiver's database is down", rates[1], "with no archiver", rates[0], "a second")
	if err := errors.Join(archiver.Stop(), daemon.Stop()); err != nil {
		return err
	}
	return os.RemoveAll(data)
}

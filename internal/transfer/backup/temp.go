package backup

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/sys/unix"

	"commentd/internal/storage/disk"
)

// lockedMark is in the name of a temporary file that its backup keeps locked. Earlier versions wrote neither mark nor lock.
const lockedMark = "commentd-"

// tempName matches a backup's temporary file, and yields the name of its target and any mark.
var tempName = regexp.MustCompile(`^\.(.+)\.(` + lockedMark + `)?\d+` + regexp.QuoteMeta(disk.TempSuffix) + `$`)

// createTemp returns a hidden file beside path, which removeAbandoned leaves alone for as long as it is open.
func createTemp(path string) (*os.File, error) {
	for {
		file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"."+lockedMark+"*"+disk.TempSuffix)
		if err != nil {
			return nil, err
		}
		// Any other failure is of a file system without locks, where nobody can take the file for abandoned.
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			if _, err := os.Lstat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
				return file, nil
			}
		}
		// Another backup found the file before it was locked, and removes it.
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
}

// removeAbandoned removes what killed backups have left beside path. Their targets may have had other
// names, such as yesterday's date. A failure is no reason to go without a backup.
func removeAbandoned(path string) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // one may be allowed to write to a directory, and not to list it
	for _, entry := range entries {
		match := tempName.FindStringSubmatch(entry.Name())
		if match == nil || !entry.Type().IsRegular() {
			continue
		}
		temp := filepath.Join(dir, entry.Name())
		err := removeIfAbandoned(temp, match[2] != "", match[1] == filepath.Base(path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			slog.Warn("what may be left of a killed backup could not be removed", "error", err)
		}
	}
}

func removeIfAbandoned(path string, marked, sameTarget bool) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil {
		return nil
	}
	if !marked {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		ours := sameTarget || startsAsBackup(file)
		idle := hasNoWriter(file) || time.Since(info.ModTime()) > 24*time.Hour
		if !ours || !idle {
			return nil
		}
	}
	return os.Remove(path)
}

func startsAsBackup(file *os.File) bool {
	_, err := newDecoder(file.Name(), file)
	return err == nil
}

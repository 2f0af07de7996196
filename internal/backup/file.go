package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"commentd/internal/disk"
)

// WriteFile is Write to a file that only its owner can read. The file appears, or replaces an older
// one, only once it is whole and durable. Every byte also goes to progress.
func WriteFile(ctx context.Context, dir, path string, progress io.Writer) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := expectPlace(dir, path); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*"+disk.TempSuffix)
	if err != nil {
		return fmt.Errorf("create %s: %w", path, err)
	}
	if err = Write(ctx, dir, io.MultiWriter(temp, progress)); err == nil {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return disk.Sync(disk.OS{}, filepath.Dir(path))
}

// expectPlace refuses to replace a device or a pipe, and a backup that the next would contain.
func expectPlace(dir, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one, or - for standard output", path)
	}
	data, err := os.Stat(dir)
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(path)
	for below := absolute; err == nil && below != filepath.Dir(below); below = filepath.Dir(below) {
		if parent, err := os.Stat(filepath.Dir(below)); err == nil && os.SameFile(parent, data) {
			return fmt.Errorf("%s is inside the data directory: put the backup somewhere else", path)
		}
	}
	return err
}

package disk

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
)

// TempSuffix ends the name of a file that WriteAtomic has not finished.
const TempSuffix = ".tmp"

// With opens a file for the length of use.
func With(fsys FS, path string, mode Mode, use func(File) error) error {
	f, err := fsys.Open(path, mode)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}

// UnlessMissing returns nil for the error that a file does not exist, and any other as it is.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Sync makes a file's bytes, or a directory's names, durable.
func Sync(fsys FS, path string) error { return With(fsys, path, Read, File.Sync) }

// syncEach is SyncTree by syncing each changed file, the directories that lead to it, and then the root, which is open.
func syncEach(fsys FS, root File, rootPath string, changed iter.Seq[string]) error {
	synced := map[string]bool{filepath.Clean(rootPath): true}
	for path := range changed {
		for ; !synced[path]; path = filepath.Dir(path) {
			if err := Sync(fsys, path); isMissing(err) {
				continue // still being created, and so for the next sync
			} else if err != nil {
				return err
			}
			synced[path] = true
		}
	}
	return root.Sync()
}

// ReadFile returns a whole file.
func ReadFile(fsys FS, path string) (content []byte, err error) {
	err = With(fsys, path, Read, func(f File) error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		content = make([]byte, info.Size())
		_, err = io.ReadFull(io.NewSectionReader(f, 0, info.Size()), content)
		return err
	})
	return content, err
}

// WriteAtomic replaces a file durably. A crash leaves either the old content or the new.
func WriteAtomic(fsys FS, path string, parts ...[]byte) error {
	temp := path + TempSuffix
	err := With(fsys, temp, Replace, func(f File) error {
		w := io.NewOffsetWriter(f, 0)
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return f.Sync()
	})
	if err != nil {
		return err
	}
	if err := fsys.Rename(temp, path); err != nil {
		return err
	}
	return Sync(fsys, filepath.Dir(path))
}

// MkdirAll creates a directory and its missing parents, without syncing.
func MkdirAll(fsys FS, dir string) error {
	return mkdirAll(fsys, dir, func(string) error { return nil })
}

// MkdirDurable is MkdirAll that also makes the names durable.
func MkdirDurable(fsys FS, dir string) error {
	return mkdirAll(fsys, dir, func(made string) error { return Sync(fsys, filepath.Dir(made)) })
}

func mkdirAll(fsys FS, dir string, made func(string) error) error {
	err := fsys.Mkdir(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = mkdirAll(fsys, parent, made); err == nil {
			err = fsys.Mkdir(dir)
		}
	}
	switch {
	case err == nil:
		return made(dir)
	case errors.Is(err, fs.ErrExist):
		return nil
	}
	return err
}

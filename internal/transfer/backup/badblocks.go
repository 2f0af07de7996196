package backup

import (
	"cmp"
	"errors"
	"io"
)

// diskBlock is the least that a failing disk is taken to lose.
const diskBlock = 4096

// addReadable adds a file with zeros for the blocks that cannot be read, which a repair finds by their
// checksums. A file of one bad block is left out instead, so that a secret never becomes zeros.
func (c *copier) addReadable(name string, file io.ReaderAt, size int64) error {
	r := &zeroingReader{file: file}
	var err error
	if size > diskBlock {
		err = c.add(name, r, size)
	} else {
		content := make([]byte, size)
		if n, _ := r.ReadAt(content, 0); n < len(content) {
			err = errCutShort(name)
		} else if r.failure == nil {
			err = c.addBytes(name, content)
		}
	}
	if r.failure != nil {
		c.found.noteUnread(name, r.failure)
	}
	return err
}

// zeroingReader reads zeros where its file fails. Its only error is io.EOF.
type zeroingReader struct {
	file    io.ReaderAt
	failure error // the first
}

func (r *zeroingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	for start := 0; start < len(p); start += diskBlock {
		block := p[start:min(start+diskBlock, len(p))]
		if n, err := r.file.ReadAt(block, offset+int64(start)); errors.Is(err, io.EOF) {
			return start + n, err
		} else if err != nil {
			clear(block)
			r.failure = cmp.Or(r.failure, err)
		}
	}
	return len(p), nil
}

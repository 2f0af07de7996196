package disksort

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// maxRuns bounds the runs of a level, and so the buffers of a merge.
const (
	maxRuns     = 128
	bufferBytes = 64 << 10
)

// level is a file of runs. A run is records in order: the lengths of key and value, and their bytes.
type level struct {
	file *os.File
	ends []int64
}

func (l *level) addRun(records func(func(key, value []byte) error) error) error {
	var end int64
	if len(l.ends) > 0 {
		end = l.ends[len(l.ends)-1]
	}
	out := bufio.NewWriterSize(io.NewOffsetWriter(l.file, end), bufferBytes)
	var record []byte
	err := records(func(key, value []byte) error {
		record = binary.LittleEndian.AppendUint32(record[:0], uint32(len(key)))
		record = binary.LittleEndian.AppendUint32(record, uint32(len(value)))
		record = append(append(record, key...), value...)
		end += int64(len(record))
		_, err := out.Write(record)
		return err
	})
	if err != nil {
		return err
	}
	l.ends = append(l.ends, end)
	return out.Flush()
}

func (l *level) clear() error {
	l.ends = nil
	return l.file.Truncate(0)
}

// cursor is a run, and its first record that has not been visited.
type cursor struct {
	rest       *bufio.Reader
	lengths    [8]byte
	key, value []byte // adjacent in one array
}

// next returns io.EOF at the end of the run.
func (c *cursor) next() error {
	if _, err := io.ReadFull(c.rest, c.lengths[:]); err != nil {
		return err
	}
	keyLength := int(binary.LittleEndian.Uint32(c.lengths[:]))
	length := keyLength + int(binary.LittleEndian.Uint32(c.lengths[4:]))
	record := slices.Grow(c.key[:0], length)[:length]
	c.key, c.value = record[:keyLength], record[keyLength:]
	_, err := io.ReadFull(c.rest, record)
	return err
}

// cursors is a heap.Interface, with the lowest key first.
type cursors []*cursor

func (h cursors) Len() int           { return len(h) }
func (h cursors) Less(i, j int) bool { return bytes.Compare(h[i].key, h[j].key) < 0 }
func (h cursors) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)        { *h = append(*h, c.(*cursor)) }
func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func merge(levels []*level, visit func(key, value []byte) error) error {
	var open cursors
	for _, l := range levels {
		var start int64
		for _, end := range l.ends {
			c := &cursor{rest: bufio.NewReaderSize(io.NewSectionReader(l.file, start, end-start), bufferBytes)}
			if err := c.next(); err == nil {
				heap.Push(&open, c)
			} else if !errors.Is(err, io.EOF) {
				return fmt.Errorf("read a sorted run: %w", err)
			}
			start = end
		}
	}
	for len(open) > 0 {
		if err := visit(open[0].key, open[0].value); err != nil {
			return err
		}
		if err := open[0].next(); err == nil {
			heap.Fix(&open, 0)
		} else if errors.Is(err, io.EOF) {
			heap.Pop(&open)
		} else {
			return fmt.Errorf("read a sorted run: %w", err)
		}
	}
	return nil
}

package mq

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// IsSegment reports whether a file in a queue's directory holds records, going by its name.
func IsSegment(path string) bool { return strings.HasSuffix(path, segmentSuffix) }

// LastRecord returns the number that a queue would have reached if this copy of a segment were its last.
func LastRecord(path string, content []byte) (uint64, error) {
	first, err := strconv.ParseUint(strings.TrimSuffix(filepath.Base(path), segmentSuffix), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not the name of a segment", path)
	}
	salt, err := directory{path: filepath.Dir(path)}.parseSegmentHeader(first, content)
	if err != nil {
		return 0, err
	}
	last := first - 1
	for rest := content[segmentHeaderSize:]; ; {
		h, ok := parseFrame(rest, salt)
		if !ok || h.first != last+1 {
			return last, nil
		}
		last, rest = h.end()-1, rest[h.size():]
	}
}

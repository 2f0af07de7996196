package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLineBytes has room for the longest text with every character escaped.
const maxLineBytes = 2 << 20

// record is one comment as a file gives it.
type record struct {
	Thread   scalar            `json:"thread"`
	ID       scalar            `json:"id"`
	Parent   scalar            `json:"parent"`
	Name     scalar            `json:"name"`
	AuthorID scalar            `json:"author_id"`
	Text     scalar            `json:"text"`
	Time     scalar            `json:"time"`
	Status   scalar            `json:"status"`
	Up       scalar            `json:"up"`
	Down     scalar            `json:"down"`
	Title    scalar            `json:"title"`
	URL      scalar            `json:"url"`
	Channel  scalar            `json:"channel"`
	Topics   []scalar          `json:"topics"`
	Attrs    map[string]scalar `json:"attrs"`
}

// scalar is a string, or a number or truth value as it was spelled. Null is the empty string.
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	if value[0] == '"' || value[0] == '{' || value[0] == '[' || value[0] == 'n' {
		return json.Unmarshal(value, (*string)(s))
	}
	*s = scalar(value)
	return nil
}

// eachLine visits the lines that are not blank. The bytes are valid during the visit.
func eachLine(file io.Reader, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	number, first := 1, true
	for ; lines.Scan(); number++ {
		// Files that were joined have a byte-order mark in the middle.
		line := bytes.Trim(lines.Bytes(), " \t\r\ufeff")
		if len(line) == 0 {
			continue
		}
		if first && (line[0] == '[' || string(line) == "{") {
			return errors.New("this is one JSON document, and JSON Lines has one object on each line: convert an array with jq -c '.[]'")
		}
		first = false
		if err := visit(number, line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes", number, maxLineBytes)
	}
	return lines.Err()
}

func decodeLine(line []byte) (rec record, err error) {
	if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return rec, errors.New("it is not UTF-8 text: save the file as UTF-8")
	}
	err = json.Unmarshal(line, &rec)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return rec, fmt.Errorf("it is a JSON %s, and must be an object", mismatch.Value)
	} else if ok {
		return rec, fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if err != nil {
		return rec, fmt.Errorf("it is not valid JSON: %w", err)
	}
	return rec, nil
}

package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

var errNotScalar = errors.New("not a scalar")

func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch token, err := decoder.ReadToken(); {
	case err != nil:
		return err
	case token.Kind() == '{' || token.Kind() == '[':
		return errNotScalar
	case token.Kind() != 'n':
		*s = scalar(token.String())
	}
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
	// Half of an emoji, which systems that cut texts leave behind, becomes U+FFFD.
	err = json.Unmarshal(line, &rec, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer == "" {
		return rec, errors.New("it must be an object")
	} else if ok {
		return rec, fmt.Errorf("%.100q has the wrong type of value", mismatch.JSONPointer[1:])
	} else if err != nil {
		return rec, fmt.Errorf("it is not valid JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return rec, nil
}

package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// listStart matches a list of objects, or what a learning record store answers: {"statements": […], "more": ""}.
var listStart = regexp.MustCompile(`^\x{feff}?\s*(?:\[[\s\[]*\{|` +
	`\{\s*(?:"more"\s*:\s*(?:"[^"]*"|null)\s*,\s*)?"statements"\s*:\s*\[)`)

func (f *File) startsJSONList() bool {
	_, _ = f.in.Peek(1)
	head, _ := f.in.Peek(min(f.in.Buffered(), 4096))
	return listStart.Match(head)
}

// listLines gives each object of a JSON list as a line, so that a line's number is the object's.
func (f *File) listLines(d dialect) *lines {
	return &lines{file: f, in: &listReader{file: f, decoder: json.NewDecoder(f.decoded(d))}}
}

var errJSON = errors.New("not valid JSON")

// ErrEmpty is in the error for a file that has no table.
var ErrEmpty = errors.New("the file is empty")

// Page says whether a learning record store's reply links to more statements. It is zero for any other file.
type Page uint8

// The kinds of page.
const (
	LastPage Page = iota + 1
	EarlierPage
)

// listReader turns lists of objects into JSON Lines. Lists may be nested, or follow one another as pages do.
type listReader struct {
	file    *File
	decoder *json.Decoder
	// open has the brackets and braces that haven't been closed.
	open    []json.Delim
	objects int
	line    bytes.Buffer
}

func (l *listReader) Read(p []byte) (int, error) {
	for l.line.Len() == 0 {
		err := l.advance()
		var syntax *json.SyntaxError
		switch {
		case errors.Is(err, io.EOF) && len(l.open) > 0:
			return 0, io.ErrUnexpectedEOF
		case errors.As(err, &syntax):
			return 0, fmt.Errorf("%w after %d objects (%w); export it again", errJSON, l.objects, err)
		case err != nil:
			return 0, err
		}
	}
	return l.line.Read(p)
}

// advance reads one object of a list, or else one token.
func (l *listReader) advance() error {
	if n := len(l.open); n > 0 && l.open[n-1] == '[' && l.decoder.More() {
		var item json.RawMessage
		if err := l.decoder.Decode(&item); err != nil {
			return err
		}
		return l.write(item, 0)
	}
	token, err := l.decoder.Token()
	switch token {
	case "more":
		var link any
		err = l.decoder.Decode(&link)
		if link != nil && link != "" {
			l.file.Page = EarlierPage
		}
	case json.Delim('{'):
		l.file.Page = LastPage
		fallthrough
	case json.Delim('['):
		l.open = append(l.open, token.(json.Delim))
	case json.Delim(']'), json.Delim('}'):
		l.open = l.open[:len(l.open)-1]
	}
	return err
}

func (l *listReader) write(item json.RawMessage, depth int) error {
	if item[0] != '[' || depth == maxNesting {
		l.objects++
		err := json.Compact(&l.line, item)
		l.line.WriteByte('\n')
		return err
	}
	var items []json.RawMessage
	if err := json.Unmarshal(item, &items); err != nil {
		return err
	}
	for _, inner := range items {
		if err := l.write(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

package table

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
)

// jsonlSource reads one object a line. Its columns are the keys of the first lines.
type jsonlSource struct {
	reader  *Reader
	lines   *lines
	columns map[string]int
	wanted  []string // folded
	cells   []string
}

func (r *Reader) openJSONL(l *lines) error {
	s := &jsonlSource{reader: r, lines: l, columns: map[string]int{}}
	for _, name := range slices.Concat(slices.Concat(r.Need...), r.Want) {
		s.wanted = append(s.wanted, Fold(name))
	}
	var header []string
	for ahead := l.fork(lookAhead / 4); len(header) <= maxColumns; {
		object, line, err := nextObject(ahead)
		if errors.Is(err, io.EOF) || errors.Is(err, errWindow) || err != nil && len(header) > 0 {
			break // a bad line is reported when its turn comes
		} else if err != nil {
			return err
		}
		maps.DeleteFunc(object, func(key string, _ json.RawMessage) bool { _, ok := s.columns[key]; return ok })
		for _, key := range keysInOrder(object, line) {
			s.columns[key] = len(header)
			header = append(header, key)
		}
		if r.Prompt && len(header) > 0 && r.meetsNeeds(header) {
			break
		}
	}
	if len(header) == 0 {
		return r.emptyError()
	}
	s.cells, r.source, r.typed = make([]string, len(header)), s, true
	return r.setHeader(row{cells: header, line: 1})
}

func keysInOrder(object map[string]json.RawMessage, line string) []string {
	keys := slices.Sorted(maps.Keys(object))
	if len(keys) <= 256 {
		slices.SortStableFunc(keys, func(a, b string) int {
			return cmp.Compare(strings.Index(line, `"`+a+`":`), strings.Index(line, `"`+b+`":`))
		})
	}
	return keys
}

func nextObject(l *lines) (object map[string]json.RawMessage, line string, err error) {
	for strings.TrimSpace(line) == "" {
		if line, err = l.next(); err != nil {
			return nil, "", err
		}
	}
	if !strings.HasPrefix(strings.TrimSpace(line), "{") {
		return nil, "", l.errorf(l.number, "not a JSON object; write JSON Lines, with one {…} on each line and no [ ] round them")
	}
	if json.Unmarshal([]byte(line), &object) == nil {
		return object, line, nil
	}
	if err := json.Unmarshal([]byte(nullForNaN(line)), &object); err != nil {
		return nil, "", l.errorf(l.number, "not valid JSON (%v); write one whole object on each line", err)
	}
	return object, line, nil
}

// nullForNaN mends the bare NaN that Python writes for a missing number.
func nullForNaN(line string) string {
	var out strings.Builder
	inString, escaped := false, false
	for i := 0; i < len(line); i++ {
		switch {
		case escaped:
			escaped = false
		case line[i] == '\\':
			escaped = true
		case line[i] == '"':
			inString = !inString
		case !inString && strings.HasPrefix(line[i:], "NaN"):
			out.WriteString("null")
			i += 2
			continue
		}
		out.WriteByte(line[i])
	}
	return out.String()
}

func (s *jsonlSource) close() {}

// admit gives a column to a wanted key that the first lines lacked, if the caller expects that.
func (s *jsonlSource) admit(key string) error {
	if _, known := s.columns[key]; known || !slices.Contains(s.wanted, Fold(key)) {
		return nil
	}
	if !s.reader.Prompt {
		return s.lines.errorf(s.lines.number,
			"the key %q first appears this far down; add it to the first line, as null", key)
	}
	s.columns[key] = len(s.cells)
	s.cells = append(s.cells, "")
	s.reader.Header = append(s.reader.Header, key)
	s.reader.columns = append(s.reader.columns, column{})
	return nil
}

func (s *jsonlSource) next() (row, error) {
	object, _, err := nextObject(s.lines)
	if err != nil {
		return row{}, err
	}
	clear(s.cells)
	for key, value := range object {
		if err := s.admit(key); err != nil {
			return row{}, err
		}
		i, known := s.columns[key]
		switch {
		case !known, string(value) == "null":
		case value[0] == '"' && bytes.IndexByte(value, '\\') < 0:
			s.cells[i] = string(value[1 : len(value)-1])
		case value[0] == '"':
			if err := json.Unmarshal(value, &s.cells[i]); err != nil {
				return row{}, s.lines.errorf(s.lines.number, "%s is not a valid JSON string: %v", key, err)
			}
		default:
			s.cells[i] = string(value)
		}
	}
	return row{cells: s.cells, line: s.lines.number, quoted: true}, nil
}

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

// maxNesting is the most objects round a key that can be a column.
const maxNesting = 8

// jsonSource reads one object a line. Its columns are the keys of the first lines, and a nested key is parent.key.
type jsonSource struct {
	reader  *Reader
	lines   *lines
	header  []string
	columns map[string]int
	wanted  map[string]bool // folded
	// parents has the keys that lead to a wanted one, in lower case.
	parents map[string]bool
	cells   []string
}

func (r *Reader) openJSON(l *lines) error {
	s := &jsonSource{
		reader:  r,
		lines:   l,
		columns: map[string]int{},
		wanted:  map[string]bool{},
		parents: map[string]bool{},
	}
	for _, name := range r.names() {
		s.wanted[Fold(name)] = true
		for i := range len(name) {
			if name[i] == '.' {
				s.parents[strings.ToLower(name[:i])] = true
			}
		}
	}
	r.source, r.typed, r.keyed = s, true, true
	return s.findKeys()
}

// findKeys begins a table with the keys so far and those of the next lines.
func (s *jsonSource) findKeys() error {
	r, line := s.reader, s.lines.number+1
	for ahead := s.lines.fork(lookAhead / 4); len(s.header) <= maxColumns; {
		object, text, err := nextObject(ahead)
		if errors.Is(err, io.EOF) || errors.Is(err, errWindow) || err != nil && len(s.header) > 0 {
			break // a bad line is reported when its turn comes
		} else if err != nil {
			return err
		}
		s.flatten(object)
		maps.DeleteFunc(object, func(key string, _ json.RawMessage) bool { _, ok := s.columns[key]; return ok })
		for _, key := range keysInOrder(object, text) {
			s.columns[key] = len(s.header)
			s.header = append(s.header, key)
		}
		if r.Prompt && len(s.header) > 0 && r.meetsNeeds(s.header) {
			break
		}
	}
	if len(s.header) == 0 {
		return r.emptyError()
	}
	s.cells = make([]string, len(s.header))
	return r.setHeader(row{cells: s.header, line: line})
}

// flatten adds to an object the keys of those objects inside it that are asked for.
func (s *jsonSource) flatten(object map[string]json.RawMessage) {
	if len(s.parents) == 0 && !s.reader.AllKeys {
		return
	}
	keys := slices.Sorted(maps.Keys(object))
	for range maxNesting {
		var added []string
		for _, parent := range keys {
			if object[parent][0] != '{' || !s.reader.AllKeys && !s.parents[strings.ToLower(parent)] {
				continue
			}
			var inner map[string]json.RawMessage
			_ = json.Unmarshal(object[parent], &inner) // it is part of a valid line
			for key, value := range inner {
				object[parent+"."+key] = value
				added = append(added, parent+"."+key)
			}
		}
		keys = added
	}
}

func keysInOrder(object map[string]json.RawMessage, line string) []string {
	keys := slices.Sorted(maps.Keys(object))
	if len(keys) > 256 {
		return keys
	}
	place := func(key string) int {
		outermost, _, _ := strings.Cut(key, ".")
		return max(strings.Index(line, `"`+key+`":`), strings.Index(line, `"`+outermost+`":`))
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return keys
}

func nextObject(l *lines) (object map[string]json.RawMessage, line string, err error) {
	for strings.TrimSpace(line) == "" {
		if line, err = l.next(); err != nil {
			return nil, "", err
		}
	}
	if !strings.HasPrefix(strings.TrimSpace(line), "{") {
		return nil, "", l.errorf(l.number, "not a JSON object; write one {…} on each line, or a list of them")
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

func (s *jsonSource) close() {}

// next ends the table before a line that has a wanted key for the first time.
func (s *jsonSource) next() (row, error) {
	object, line, err := nextObject(s.lines)
	if err != nil {
		return row{}, err
	}
	s.flatten(object)
	clear(s.cells)
	for key, value := range object {
		i, known := s.columns[key]
		switch {
		case !known && s.wanted[Fold(key)]:
			s.lines.putBack(line)
			s.reader.following = s.findKeys
			return row{}, io.EOF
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

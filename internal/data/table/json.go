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
	// putBack is set if the next line has been sifted already.
	putBack bool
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
	r.source = s
	r.typed = true
	r.keyed = true
	return s.findKeys()
}

// findKeys begins a table with the keys so far and those of the next lines.
func (s *jsonSource) findKeys() error {
	r := s.reader
	ahead := s.lines.fork(maxLookAhead / 4)
	for len(s.header) <= maxColumns {
		object, text, err := nextObject(ahead, nil)
		if errors.Is(err, io.EOF) || errors.Is(err, errEndOfLookAhead) {
			break
		}
		if err != nil && len(s.header) == 0 {
			return err
		}
		if err != nil {
			break // a bad line is reported when its turn comes
		}
		s.addColumns(object, text)
		// Stopping early loses nothing, since a wanted key that comes later begins another table.
		stopsEarly := r.Streaming || r.Sift != nil
		if stopsEarly && len(s.header) > 0 && r.meetsNeeds(s.header) {
			break
		}
	}
	if len(s.header) == 0 {
		return r.emptyError()
	}
	s.cells = make([]string, len(s.header))
	return r.setHeader(row{cells: s.header, line: s.lines.number + 1})
}

// addColumns adds a column for each of an object's keys that is new. line is the object's text.
func (s *jsonSource) addColumns(object map[string]json.RawMessage, line string) {
	s.flatten(object)
	for key := range object {
		if _, known := s.columns[key]; known {
			delete(object, key)
		}
	}
	for _, key := range keysInOrder(object, line) {
		s.columns[key] = len(s.header)
		s.header = append(s.header, key)
	}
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
			if object[parent][0] != '{' {
				continue
			}
			if !s.reader.AllKeys && !s.parents[strings.ToLower(parent)] {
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

// keysInOrder lists an object's keys as its line does. Very many keys, which would be slow to find, are sorted by name.
func keysInOrder(object map[string]json.RawMessage, line string) []string {
	const mostSearched = 256
	keys := slices.Sorted(maps.Keys(object))
	if len(keys) > mostSearched {
		return keys
	}
	place := func(key string) int {
		outermost, _, _ := strings.Cut(key, ".")
		return max(strings.Index(line, `"`+key+`":`), strings.Index(line, `"`+outermost+`":`))
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return keys
}

// nextObject parses the next line that isn't empty, and that sift keeps unless it is nil.
func nextObject(l *lines, sift func(string) bool) (object map[string]json.RawMessage, line string, err error) {
	for strings.TrimSpace(line) == "" || sift != nil && !sift(line) {
		line, err = l.next()
		if err != nil {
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
	var inString, escaped bool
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
			i += len("NaN") - 1
			continue
		}
		out.WriteByte(line[i])
	}
	return out.String()
}

func (s *jsonSource) close() {}

// next ends the table before a line that has a wanted key for the first time.
func (s *jsonSource) next() (row, error) {
	sift := s.reader.Sift
	if s.putBack {
		sift = nil
		s.putBack = false
	}
	object, line, err := nextObject(s.lines, sift)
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
			s.putBack = true
			s.reader.openNext = s.findKeys
			return row{}, io.EOF
		case !known, string(value) == "null":
			continue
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

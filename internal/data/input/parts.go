package input

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/mapping"
	"github.com/edscore-go/edscore/internal/data/names"
)

// listsParts reports whether each column that a choice names holds parts of its own. Otherwise they join to make one.
func (c Column) listsParts() bool { return c.Column != "" || c.Split != "" && len(c.FirstOf) == 0 }

// findParts gives a column that has the parts of all those that a choice names, or -1. Columns may share a name.
func (t *boundTable) findParts(c Column) int {
	var cols []int
	for _, name := range c.names() {
		own := t.Columns(name)
		if len(own) == 0 {
			return -1
		}
		cols = append(cols, own...)
	}
	for _, col := range cols {
		t.used[col] = true
		t.JoinListsWith(col, history.PartSeparator)
	}
	if len(cols) == 1 {
		return cols[0]
	}
	return t.Derive(t.Header[cols[0]], cols, history.JoinParts)
}

// partSplitter turns a table's cells into the labels of their parts.
type partSplitter struct {
	// split stands between the parts in a cell, unless it is empty.
	split string
	// recode has the names that are read in place of others.
	recode map[string]string
	// labels has those of recent cells.
	labels map[string]string
}

// listStart matches a list of names or numbers as JSON or Python writes it.
var listStart = regexp.MustCompile(`^\[\s*(?:["'\d]|\]$)`)

// parts returns the label of the current row's parts.
func (t *boundTable) parts(f field) string {
	cell := t.rawID(f)
	s := &t.splitter
	isPlain := s.split == "" && !strings.HasPrefix(cell, "[") && !strings.Contains(cell, history.PartSeparator)
	if isPlain {
		return cell
	}
	label, known := s.labels[cell]
	if !known {
		const mostRemembered = 1 << 14
		if s.labels == nil || len(s.labels) == mostRemembered {
			s.labels = map[string]string{}
		}
		cell = strings.Clone(cell)
		label = s.label(cell)
		s.labels[cell] = label
	}
	return label
}

func (s *partSplitter) label(cell string) string {
	var parts []string
	for column := range strings.SplitSeq(cell, history.PartSeparator) {
		for _, part := range s.items(column) {
			if replacement, ok := s.recode[mapping.Normalize(strings.TrimSpace(part))]; ok {
				part = replacement
			}
			parts = append(parts, names.Clean(part))
		}
	}
	return history.JoinParts(parts)
}

func (s *partSplitter) items(cell string) (items []string) {
	if listStart.MatchString(cell) && yaml.Unmarshal([]byte(cell), &items) == nil {
		return items
	}
	if s.split == "" {
		return []string{cell}
	}
	return strings.Split(cell, s.split)
}

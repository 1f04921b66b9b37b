package store

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"runtime"
	"sort"
)

// Table is rows of integers in numbered groups, such as each student's interactions. It
// is safe for concurrent use. As a file it is blocks of whole groups, then an index as
// JSON, then the index's length.
type Table struct {
	*content
	index
}

type index struct {
	Groups int     `json:"groups"`
	Blocks []block `json:"blocks"`
	// Ends has the number of rows up to the end of each group.
	Ends column `json:"ends"`
	// Digest is a SHA-256 of the rows and the caller's notes. Checkpoints are found by it.
	Digest string          `json:"digest"`
	Notes  json.RawMessage `json:"notes"`
}

// Open returns the named table. If it has to be written, fill adds its rows and sets
// *notes to whatever else the caller needs. Either way *notes ends as it was stored.
func Open(p Place, name string, notes any, fill func(*Writer) error) (*Table, error) {
	c, err := p.open(name+".columns", func(w io.Writer) error { return p.writeTable(w, notes, fill) })
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(c)
	t := &Table{content: c}
	end := len(c.data) - 8
	start := end - int(binary.LittleEndian.Uint64(c.data[end:]))
	if err := json.Unmarshal(c.data[start:end], &t.index); err != nil {
		return nil, err
	}
	err = json.Unmarshal(t.Notes, notes)
	t.Notes = nil
	return t, err
}

// Size returns the number of rows in a group.
func (t *Table) Size(group int) int { return t.before(group+1) - t.before(group) }

// Rows returns the number of rows in all the groups.
func (t *Table) Rows() int { return t.before(t.Groups) }

// before returns the number of rows in the groups before one.
func (t *Table) before(group int) int {
	defer runtime.KeepAlive(t.content)
	if group == 0 {
		return 0
	}
	return int(t.Ends.get(t.data, group-1))
}

// Read appends to dst one column of a group's rows from start up to end.
func (t *Table) Read(dst []int64, group, column, start, end int) []int64 {
	defer runtime.KeepAlive(t.content)
	if start == end {
		return dst
	}
	first := t.before(group)
	following := sort.Search(len(t.Blocks), func(i int) bool { return t.Blocks[i].First > first })
	b := t.Blocks[following-1]
	offset := first - b.First
	return b.appendTo(dst, t.data, column, offset+start, offset+end)
}

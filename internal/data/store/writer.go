package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
)

// blockRows is how many rows are sorted in memory at once. Only a larger group takes more.
var blockRows = 1 << 18

// Writer takes a table's rows, with their groups in any order. It is a merge sort: runs of
// rows are sorted by group into a scratch file, and each block of the table gathers from them all.
type Writer struct {
	// Arrange, if set, may reorder one group's rows. They are positions in the columns, in the order that they came.
	Arrange func(rows []int32, columns [][]int64)

	out   *packer
	sizes []int // the number of rows in each group
	runs  []run
	// The rows that are in memory:
	groups  []int64
	columns [][]int64
	// order lists them by group; keys and picked are room to work in.
	order  []int32
	keys   []uint64
	picked []int64
}

// run is a block of the scratch file, of which the rows from next on are still to be gathered.
type run struct {
	block
	groups     column
	next, rows int
}

// Grow makes sure that there are at least this many groups, even if they get no rows.
func (w *Writer) Grow(groups int) {
	for len(w.sizes) < groups {
		w.sizes = append(w.sizes, 0)
	}
}

// Add adds a row to a group. A row may have more columns than those before it.
func (w *Writer) Add(group int, row ...int64) error {
	for len(w.columns) < len(row) {
		w.columns = append(w.columns, slices.Repeat([]int64{Unknown}, len(w.groups)))
	}
	w.Grow(group + 1)
	w.sizes[group]++
	w.groups = append(w.groups, int64(group))
	for j, v := range row {
		w.columns[j] = append(w.columns[j], v)
	}
	if len(w.groups) == blockRows {
		w.spill()
	}
	return w.out.err
}

// spill writes the rows in memory to the scratch file, as a run.
func (w *Writer) spill() {
	w.sort()
	r := run{rows: len(w.groups), groups: w.pack(w.groups)}
	r.Columns = w.packAll()
	w.runs = append(w.runs, r)
}

// sort orders the rows in memory by group, and within one as they came.
func (w *Writer) sort() {
	w.keys = w.keys[:0]
	w.order = w.order[:0]
	for i, group := range w.groups {
		w.keys = append(w.keys, uint64(group)<<32|uint64(i))
	}
	slices.Sort(w.keys)
	for _, key := range w.keys {
		w.order = append(w.order, int32(key))
	}
}

// pack writes one column of the rows in memory, in their order.
func (w *Writer) pack(values []int64) column {
	if slices.IsSorted(w.order) { // most files list their rows in order already
		return w.out.pack(values)
	}
	w.picked = w.picked[:0]
	for _, i := range w.order {
		w.picked = append(w.picked, values[i])
	}
	return w.out.pack(w.picked)
}

// packAll writes the rows in memory, in their order, and forgets them.
func (w *Writer) packAll() (packed []column) {
	for j, values := range w.columns {
		packed = append(packed, w.pack(values))
		w.columns[j] = values[:0]
	}
	w.groups = w.groups[:0]
	return packed
}

// gather reads from every run the rows of the groups before end.
func (w *Writer) gather(scratch []byte, end int) {
	for i := range w.runs {
		r := &w.runs[i]
		start := r.next
		for r.next < r.rows {
			group := r.groups.get(scratch, r.next)
			if group >= int64(end) {
				break
			}
			w.groups = append(w.groups, group)
			r.next++
		}
		for j := range w.columns {
			w.columns[j] = r.appendTo(w.columns[j], scratch, j, start, r.next)
		}
	}
}

// merge writes the table's blocks. It also returns the number of rows up to the end of each group.
func (w *Writer) merge(scratch []byte) (blocks []block, ends []int64) {
	rows := 0
	first := 0 // the first group of the next block
	for first < len(w.sizes) && w.out.err == nil {
		b := block{First: rows}
		end := first
		for end < len(w.sizes) && rows-b.First < blockRows {
			rows += w.sizes[end]
			ends = append(ends, int64(rows))
			end++
		}
		w.gather(scratch, end)
		w.sort()
		w.arrange(w.sizes[first:end])
		b.Columns = w.packAll()
		blocks = append(blocks, b)
		first = end
	}
	return blocks, ends
}

// arrange calls Arrange on each of the groups in memory, which have these sizes.
func (w *Writer) arrange(sizes []int) {
	if w.Arrange == nil {
		return
	}
	rows := w.order
	for _, size := range sizes {
		w.Arrange(rows[:size], w.columns)
		rows = rows[size:]
	}
}

func (p Place) writeTable(out io.Writer, notes any, fill func(*Writer) error) error {
	w := &Writer{}
	scratch, err := p.scratch(func(file io.Writer) error {
		w.out = &packer{w: file}
		if err := fill(w); err != nil {
			return err
		}
		w.spill()
		w.out.write(make([]byte, padding))
		return w.out.err
	})
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(scratch)
	digest := sha256.New()
	w.out = &packer{w: io.MultiWriter(out, digest)}
	blocks, ends := w.merge(scratch.data)
	in := index{Groups: len(ends), Blocks: blocks, Ends: w.out.pack(ends)}
	in.Notes, err = json.Marshal(notes)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(digest).Encode(in); err != nil {
		return err
	}
	in.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	encoded, err := json.Marshal(in)
	if err != nil {
		return err
	}
	w.out.write(binary.LittleEndian.AppendUint64(encoded, uint64(len(encoded))))
	return w.out.err
}

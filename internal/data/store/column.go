package store

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
)

// Unknown stands for a value that is missing.
const Unknown = math.MinInt64

// column is a run of integers in the fewest whole bytes that tell them apart. Code 0 is
// Unknown, and code c is Least + (c-1)·Step. So whole seconds held in nanoseconds take two bytes,
// the bits of floats that are all 0 or 1 take one, and a column without values takes none.
type column struct {
	At    int    `json:"at,omitempty"`
	Width int    `json:"width,omitempty"`
	Least int64  `json:"least,omitempty"`
	Step  uint64 `json:"step,omitempty"`
}

// padding must follow the last column of a file, since codes are read eight bytes at a time.
const padding = 8

// packer writes columns one after another, and keeps its first error.
type packer struct {
	w      io.Writer
	at     int
	buffer []byte
	err    error
}

func (p *packer) write(data []byte) {
	p.at += len(data)
	if p.err == nil {
		_, p.err = p.w.Write(data)
	}
}

// fitColumn chooses the least value, the step and the width that hold some values. The width is 0 if all are Unknown.
func fitColumn(values []int64) column {
	least := int64(math.MaxInt64)
	most := int64(Unknown)
	for _, v := range values {
		if v != Unknown {
			least = min(least, v)
			most = max(most, v)
		}
	}
	if most == Unknown {
		return column{}
	}
	var step uint64
	for i := 0; i < len(values) && step != 1; i++ {
		if values[i] != Unknown {
			step = gcd(uint64(values[i]-least), step)
		}
	}
	step = max(1, step)
	highestCode := uint64(most-least)/step + 1
	return column{Least: least, Step: step, Width: (bits.Len64(highestCode) + 7) / 8}
}

// gcd is the greatest common divisor. It takes one division if b divides a, as it does for most values of a column.
func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (c column) encode(v int64) uint64 {
	switch {
	case v == Unknown:
		return 0
	case c.Step == 1: // spares a division
		return uint64(v-c.Least) + 1
	}
	return uint64(v-c.Least)/c.Step + 1
}

// pack writes values as a column.
func (p *packer) pack(values []int64) column {
	c := fitColumn(values)
	if c.Width == 0 {
		return c
	}
	c.At = p.at
	size := len(values) * c.Width
	p.buffer = slices.Grow(p.buffer[:0], size+padding)[:size+padding]
	for i, v := range values {
		// The next code overwrites the bytes past the width of this one.
		binary.LittleEndian.PutUint64(p.buffer[i*c.Width:], c.encode(v))
	}
	p.write(p.buffer[:size])
	return c
}

// get reads value i.
func (c column) get(data []byte, i int) int64 {
	mask := uint64(1)<<(8*uint(c.Width)) - 1
	code := binary.LittleEndian.Uint64(data[c.At+i*c.Width:]) & mask
	if code == 0 {
		return Unknown
	}
	return c.Least + int64((code-1)*c.Step)
}

// block is some rows, column by column. A column that it lacks is all Unknown.
type block struct {
	// First is the number of rows in the blocks before it.
	First   int      `json:"first"`
	Columns []column `json:"columns"`
}

// appendTo appends rows start up to end of column j.
func (b block) appendTo(dst []int64, data []byte, j, start, end int) []int64 {
	var c column
	if j < len(b.Columns) {
		c = b.Columns[j]
	}
	n := len(dst)
	dst = slices.Grow(dst, end-start)[:n+end-start]
	for i := range dst[n:] {
		dst[n+i] = c.get(data, start+i)
	}
	return dst
}

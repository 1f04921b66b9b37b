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
	if p.at += len(data); p.err == nil {
		_, p.err = p.w.Write(data)
	}
}

func (p *packer) pack(values []int64) column {
	c, most := column{At: p.at, Least: math.MaxInt64}, int64(Unknown)
	for _, v := range values {
		if v != Unknown {
			c.Least, most = min(c.Least, v), max(most, v)
		}
	}
	if most == Unknown {
		return column{}
	}
	for i := 0; i < len(values) && c.Step != 1; i++ {
		if v := values[i]; v != Unknown {
			for rest := uint64(v - c.Least); rest != 0 && (c.Step == 0 || rest%c.Step != 0); {
				c.Step, rest = rest, c.Step%rest
			}
		}
	}
	c.Step = max(1, c.Step)
	c.Width = (bits.Len64(uint64(most-c.Least)/c.Step+1) + 7) / 8
	size := len(values) * c.Width
	p.buffer = slices.Grow(p.buffer[:0], size+padding)[:size+padding]
	for i, v := range values {
		var code uint64
		if v != Unknown && c.Step == 1 { // spares a division
			code = uint64(v-c.Least) + 1
		} else if v != Unknown {
			code = uint64(v-c.Least)/c.Step + 1
		}
		binary.LittleEndian.PutUint64(p.buffer[i*c.Width:], code)
	}
	p.write(p.buffer[:size])
	return c
}

// get reads value i.
func (c column) get(data []byte, i int) int64 {
	code := binary.LittleEndian.Uint64(data[c.At+i*c.Width:]) & (1<<(8*uint(c.Width)) - 1)
	if code == 0 {
		return Unknown
	}
	return c.Least + int64((code-1)*c.Step)
}

// block is some rows, column by column. A column that it lacks is all Unknown.
type block struct {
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

package torch

import "math/bits"

// padded is packed rows laid out with padding after each sequence, for an operator that needs rectangles.
type padded struct {
	// pad has the packed row that each padded one is read from, and padding is true where that is only a filler.
	pad, padding Tensor
	// unpad has the padded row of each packed one.
	unpad Tensor
}

// layOut puts the listed sequences, which are all of them, end to end, with so many rows for each.
func (p Packing) layOut(order []int, rows func(seq int) int64) padded {
	var pad []int64
	var padding []bool
	unpad := make([]int64, p.Rows())
	for _, seq := range order {
		start, length := p.Offsets[seq], p.length(seq)
		for place := range rows(seq) {
			if place < length {
				unpad[start+place] = int64(len(pad))
			}
			pad = append(pad, start+min(place, length-1))
			padding = append(padding, place >= length)
		}
	}
	d := p.device
	return padded{pad: p.shelve(d.Ints(pad)), padding: p.shelve(d.Bools(padding)), unpad: p.shelve(d.Ints(unpad))}
}

// blockRows is the most rows in a block. Larger blocks have more padding, and smaller ones more sums to add.
const blockRows = 64

// blocks is the sequences cut into blocks of equal size. owners has the sequence of each block.
type blocks struct {
	padded
	owners Tensor
}

func (p Packing) blocks() blocks {
	return once(p, "blocks", func() blocks {
		size := min(blockRows, p.longest())
		count := func(seq int) int64 { return (p.length(seq) + size - 1) / size }
		var order []int
		var owners []int64
		for seq := range p.Len() {
			order = append(order, seq)
			for range count(seq) {
				owners = append(owners, int64(seq))
			}
		}
		layout := p.layOut(order, func(seq int) int64 { return count(seq) * size })
		return blocks{layout, p.shelve(p.device.Ints(owners))}
	})
}

// rectangles is the sequences in groups, each padded to the longest in its group.
type rectangles struct {
	padded
	groups []rectangle
}

type rectangle struct{ sequences, positions int }

// rectangles groups sequences of like length on a CPU, where padding costs time. On a GPU, launches cost more.
func (p Packing) rectangles() rectangles {
	return once(p, "rectangles", func() (r rectangles) {
		var groups [65][]int
		for seq := range p.Len() {
			group := 0
			if !p.device.ActsAsGPU() {
				group = bits.Len64(uint64(p.length(seq) - 1))
			}
			groups[group] = append(groups[group], seq)
		}
		var order []int
		rows := make([]int64, p.Len())
		for _, group := range groups {
			if len(group) == 0 {
				continue
			}
			var longest int64
			for _, seq := range group {
				longest = max(longest, p.length(seq))
			}
			for _, seq := range group {
				rows[seq] = longest
			}
			order = append(order, group...)
			r.groups = append(r.groups, rectangle{len(group), int(longest)})
		}
		r.padded = p.layOut(order, func(seq int) int64 { return rows[seq] })
		return r
	})
}

// Padded runs an operator that needs rectangles, and packs its results again. It calls f on groups of sequences
// shaped [sequences, positions, width], with a mask of the padding at their ends shaped [sequences, positions, 1].
func (p Packing) Padded(x Tensor, f func(x, padding Tensor) Tensor) Tensor {
	layout, start := p.rectangles(), 0
	var results []Tensor
	for _, g := range layout.groups {
		rows := g.sequences * g.positions
		group := x.Rows(layout.pad.Narrow(0, start, rows)).Reshape(g.sequences, g.positions, -1)
		padding := layout.padding.Narrow(0, start, rows).Reshape(g.sequences, g.positions, 1)
		results = append(results, f(group, padding).Reshape(rows, -1))
		start += rows
	}
	return Cat(0, results...).Rows(layout.unpad)
}

// later returns a square mask of n positions that is true where the column comes after the row.
func (p Packing) later(n int) Tensor {
	type name struct{ later int }
	return once(p, name{n}, func() Tensor {
		later := make([]bool, n*n)
		for i := range later {
			later[i] = i%n > i/n
		}
		return p.shelve(p.device.Bools(later, n, n))
	})
}

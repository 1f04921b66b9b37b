package kernel

import "unsafe"

// FloatProduct is a set's matrix product in float32.
type FloatProduct struct {
	// tiles has a kernel for each number of groups of columns, and then for each number of rows.
	tiles [][]func(Tile)
}

// Tile is one call of a kernel that holds a few rows of a product in registers: C = Start + A·B.
// Each element is summed in the order of the depth, whatever the size of the tile. Strides are in bytes.
type Tile struct {
	A, B, C, Start                *float32
	Depth                         int
	ARowStride, AColumnStride     int
	BStride, CStride, StartStride int
	// Prefetch is read into the cache meanwhile, and moves by PrefetchStep for each step of the depth.
	Prefetch     uintptr
	PrefetchStep int
}

const floatBytes = 4

// PanelWidth is the number of columns of weights that are packed together.
func (p *FloatProduct) PanelWidth() int { return len(p.tiles) * Group }

// Multiply sets c to start + a·b. Next is the memory that the following call will read as b, if that is known.
func (p *FloatProduct) Multiply(c, start Matrix, a Factor, b Matrix, next []float32) {
	if start.Rows != c.Rows || start.Columns != c.Columns || b.Columns != c.Columns {
		panic("kernel: the shapes of a product don't fit")
	}
	_ = a.Data[(c.Rows-1)*a.RowStride+(b.Rows-1)*a.ColumnStride] // assembly checks no bounds
	rows := cutRows(c.Rows, len(p.tiles[0]))
	tile := Tile{
		Depth:         b.Rows,
		ARowStride:    a.RowStride * floatBytes,
		AColumnStride: a.ColumnStride * floatBytes,
		BStride:       b.Stride * floatBytes,
		CStride:       c.Stride * floatBytes,
		StartStride:   start.Stride * floatBytes,
		PrefetchStep:  len(next) * floatBytes / (rows.count * b.Rows),
	}
	for column := 0; column < c.Columns; column += p.PanelWidth() {
		groups := min(len(p.tiles), Padded(c.Columns-column)/Group)
		tile.B = &b.Data[column]
		tile.Prefetch = prefetchAddress(next, tile.B)
		row := 0
		for i := range rows.count {
			height := rows.height(i)
			tile.A = &a.Data[row*a.RowStride]
			tile.C = &c.Data[row*c.Stride+column]
			tile.Start = &start.Data[row*start.Stride+column]
			p.tiles[groups-1][height-1](tile)
			tile.Prefetch += uintptr(tile.PrefetchStep * tile.Depth)
			row += height
		}
	}
}

// prefetchAddress returns where next begins. With no next it is an address that is in the cache anyway.
func prefetchAddress[T any](next []T, current *T) uintptr {
	if len(next) > 0 {
		current = &next[0]
	}
	return uintptr(unsafe.Pointer(current)) // It is only a hint to the cache, and is never read.
}

// rowTiles is some rows cut into tiles whose heights differ by at most one.
type rowTiles struct{ count, least, taller int }

func cutRows(rows, mostRows int) rowTiles {
	count := (rows + mostRows - 1) / mostRows
	return rowTiles{count: count, least: rows / count, taller: rows % count}
}

func (t rowTiles) height(i int) int {
	if i < t.taller {
		return t.least + 1
	}
	return t.least
}

// Pack lays out the weights of up to [FloatProduct.PanelWidth] outputs, which have a row each, as the b of
// [FloatProduct.Multiply]. dst has room for [Padded] outputs, and must not overlap the weights.
func (p *FloatProduct) Pack(dst, weights []float32, inputs int) Matrix {
	panel := Over(dst, inputs, len(weights)/inputs)
	panel.Fill(Factor{Data: weights, RowStride: 1, ColumnStride: inputs})
	return panel
}

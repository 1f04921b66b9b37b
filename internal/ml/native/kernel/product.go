package kernel

import "unsafe"

// Product is a set's matrix product, in float32 or with its factors rounded to bfloat16. It reads the factors in words
// of 32 bits. A word is one float32, or two rounded values: one from each half of the depth.
type Product struct {
	// tiles has a kernel for each number of groups of columns, and then for each number of rows.
	tiles   [][]func(Tile)
	rowwise *Rowwise
	paired  bool
}

// Tile is one call of a kernel, which sets a few rows of C to Start + A·B. It holds one panel of their columns in
// registers at a time. Each element is summed in the order of the depth, whatever the size of the tile.
// Strides are in bytes.
type Tile struct {
	A, B, C, Start *float32
	// Depth is in words.
	Depth, Panels                 int
	ARowStride, AColumnStride     int
	BStride, CStride, StartStride int
	PanelStride                   int
	// Prefetch is read into the cache meanwhile. It moves by PrefetchStep for each step of the depth, and each panel
	// starts it PrefetchStride further on.
	Prefetch                     uintptr
	PrefetchStep, PrefetchStride int
}

const floatBytes = 4

// PanelWidth is the number of columns in a whole panel.
func (p *Product) PanelWidth() int { return len(p.tiles) * Group }

// Multiply sets c to start + a·b, where a is from [Product.Left]. Next is the memory that the following call will read
// as b, if that is known and b is one panel.
func (p *Product) Multiply(c, start Matrix, a Factor, b Panels, next []float32) {
	if start.Rows != c.Rows || start.Columns != c.Columns || b.Columns != c.Columns {
		panic("kernel: the shapes of a product don't fit")
	}
	_ = a.Data[(c.Rows-1)*a.RowStride+(b.Words-1)*a.ColumnStride] // assembly checks no bounds
	rows := cutRows(c.Rows, len(p.tiles[0]))
	tile := Tile{
		Depth:         b.Words,
		ARowStride:    a.RowStride * floatBytes,
		AColumnStride: a.ColumnStride * floatBytes,
		BStride:       b.Stride * floatBytes,
		CStride:       c.Stride * floatBytes,
		StartStride:   start.Stride * floatBytes,
		PanelStride:   b.PanelStride * floatBytes,
	}
	wholePanels, lastGroups := Padded(c.Columns)/p.PanelWidth(), Padded(c.Columns)%p.PanelWidth()/Group
	row := 0
	for i := range rows.count {
		height := rows.height(i)
		tile.A = &a.Data[row*a.RowStride]
		if next == nil {
			tile.prefetchRowsAfter(height)
		} else {
			tile.PrefetchStep = len(next) * floatBytes / (rows.count * b.Words)
			tile.Prefetch = addressOf(&next[0]) + uintptr(i*tile.PrefetchStep*b.Words)
		}
		run := func(first, panels, groups int) {
			column := first * p.PanelWidth()
			tile.Panels = panels
			tile.B = &b.Data[first*b.PanelStride]
			tile.C = &c.Data[row*c.Stride+column]
			tile.Start = &start.Data[row*start.Stride+column]
			p.tiles[groups-1][height-1](tile)
		}
		if wholePanels > 0 {
			run(0, wholePanels, len(p.tiles))
		}
		if lastGroups > 0 {
			run(wholePanels, 1, lastGroups)
		}
		row += height
	}
}

// prefetchRowsAfter has the tile fetch the rows of A that follow its own, one with each panel.
func (t *Tile) prefetchRowsAfter(height int) {
	t.Prefetch = addressOf(t.A) + uintptr(height*t.ARowStride)
	t.PrefetchStep = t.AColumnStride
	t.PrefetchStride = t.ARowStride
}

// addressOf is only for a hint to the cache, which is never read.
func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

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

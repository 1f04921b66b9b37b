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

// Tile is one call of a kernel, which holds a few rows and one panel of C = Start + A·B in registers. Each element is
// summed in the order of the depth, whatever the size of the tile. Strides are in bytes.
type Tile struct {
	A, B, C, Start *float32
	// Depth is in words.
	Depth                         int
	ARowStride, AColumnStride     int
	BStride, CStride, StartStride int
	// Prefetch is read into the cache meanwhile, and moves by PrefetchStep for each step of the depth.
	Prefetch     uintptr
	PrefetchStep int
	// The kernel takes so many tiles, across or down, and moves each pointer on between them.
	Count                                        int
	NextA, NextB, NextC, NextStart, NextPrefetch int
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
	m := multiplication{c: c, start: start, a: a, b: b, width: p.PanelWidth(), rows: cutRows(c.Rows, len(p.tiles[0]))}
	panels := Padded(c.Columns) / m.width
	if panels > 1 {
		m.across(panels, p.tiles[len(p.tiles)-1])
	} else if panels == 1 {
		m.down(0, p.tiles[len(p.tiles)-1], next)
	}
	if groups := Padded(c.Columns) % m.width / Group; groups > 0 {
		m.down(panels, p.tiles[groups-1], next)
	}
}

// multiplication is a product in progress.
type multiplication struct {
	c, start Matrix
	a        Factor
	b        Panels
	width    int
	rows     rowTiles
}

// tileAt returns the tile at a row and a panel. It fetches the rows of A that follow its own.
func (m *multiplication) tileAt(row, height, panel int) Tile {
	a := &m.a.Data[row*m.a.RowStride]
	return Tile{
		A:             a,
		B:             &m.b.Data[panel*m.b.PanelStride],
		C:             &m.c.Data[row*m.c.Stride+panel*m.width],
		Start:         &m.start.Data[row*m.start.Stride+panel*m.width],
		Depth:         m.b.Words,
		ARowStride:    m.a.RowStride * floatBytes,
		AColumnStride: m.a.ColumnStride * floatBytes,
		BStride:       m.b.Stride * floatBytes,
		CStride:       m.c.Stride * floatBytes,
		StartStride:   m.start.Stride * floatBytes,
		Prefetch:      addressOf(a) + uintptr(height*m.a.RowStride*floatBytes),
		PrefetchStep:  m.a.ColumnStride * floatBytes,
	}
}

// across takes each tile's rows through the first so many panels, while those rows of A stay in the first cache.
func (m *multiplication) across(panels int, kernels []func(Tile)) {
	for _, run := range m.rows {
		for i := range run.count {
			t := m.tileAt(run.row+i*run.height, run.height, 0)
			t.Count = panels
			t.NextB, t.NextPrefetch = m.b.PanelStride*floatBytes, max(t.ARowStride, t.AColumnStride)
			t.NextC, t.NextStart = m.width*floatBytes, m.width*floatBytes
			kernels[run.height-1](t)
		}
	}
}

// down takes one panel through all the rows.
func (m *multiplication) down(panel int, kernels []func(Tile), next []float32) {
	for _, run := range m.rows {
		if run.count == 0 {
			continue
		}
		t := m.tileAt(run.row, run.height, panel)
		t.Count = run.count
		t.NextA, t.NextC, t.NextStart = run.height*t.ARowStride, run.height*t.CStride, run.height*t.StartStride
		t.NextPrefetch = t.NextA
		if next != nil {
			t.PrefetchStep = len(next) * floatBytes / (m.rows.count() * t.Depth)
			t.NextPrefetch = t.PrefetchStep * t.Depth
			t.Prefetch = addressOf(&next[0]) + uintptr(run.tile*t.NextPrefetch)
		}
		kernels[run.height-1](t)
	}
}

// addressOf is only for a hint to the cache, which is never read.
func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// rowTiles is some rows cut into tiles whose heights differ by at most one: the taller ones, and then the rest.
type rowTiles [2]tileRun

// tileRun is so many tiles of one height. The first has the given row and number.
type tileRun struct{ row, tile, height, count int }

func cutRows(rows, mostRows int) rowTiles {
	count := (rows + mostRows - 1) / mostRows
	least, taller := rows/count, rows%count
	return rowTiles{
		{height: least + 1, count: taller},
		{row: taller * (least + 1), tile: taller, height: least, count: count - taller},
	}
}

func (t rowTiles) count() int { return t[0].count + t[1].count }

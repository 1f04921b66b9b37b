package kernel

// Memory hands out room for the factors of a product.
type Memory interface {
	// Matrix returns one whose values are yet to be set, padding included.
	Matrix(rows, columns int) Matrix
}

// Panels is the right side of a product, in words, as runs of [Product.PanelWidth] columns.
type Panels struct {
	Data           []float32
	Words, Columns int
	// Stride is the distance from one row of a panel to the next, and PanelStride that from one panel to the next.
	Stride, PanelStride int
}

// Words returns the number of words that hold so many values along the depth.
func (p *Product) Words(depth int) int {
	if !p.paired {
		return depth
	}
	return min(Padded((depth+1)/2), depth)
}

// Left returns a factor of so many rows in words. Both sides of a product must be whole groups of a [Matrix].
func (p *Product) Left(memory Memory, f Factor, rows, depth int) Factor {
	if !p.paired {
		return f
	}
	words := p.Words(depth)
	// The second half of the depth may be the shorter. The first half's last values are then paired with zeros.
	pairs := depth - words
	if f.ColumnStride == 1 {
		dst := memory.Matrix(rows, words)
		columns := func(f Factor, start, n int) Matrix { return Matrix{f.Data[start:], rows, n, f.RowStride} }
		p.pair(columns, dst.Factor(), f, min(Padded(pairs), words), words)
		return dst.Factor()
	}
	dst := memory.Matrix(words, rows)
	someRows := func(f Factor, start, n int) Matrix { return Matrix{f.From(0, start).Data, n, rows, f.ColumnStride} }
	p.pair(someRows, dst.Factor().T(), f, pairs, words)
	return dst.Factor().T()
}

// pair fills dst with the words of f, of which so many have a second value. along returns a range of the depth.
func (p *Product) pair(along func(f Factor, start, n int) Matrix, dst, f Factor, pairs, words int) {
	if pairs > 0 {
		p.rowwise.Pair(along(dst, 0, pairs), along(f, 0, pairs), along(f, words, pairs))
	}
	if pairs < words {
		alone := along(f, pairs, words-pairs)
		p.rowwise.Pair(along(dst, pairs, words-pairs), alone, Zeros(alone.Rows, alone.Columns))
	}
}

// inPlaceWords is the most words that a right side may span, if it is to be read where it lies.
const inPlaceWords = 16 << 10

// Right returns a factor of so many columns as panels.
func (p *Product) Right(memory Memory, f Factor, depth, columns int) Panels {
	f = p.Left(memory, f.T(), columns, depth).T()
	words := p.Words(depth)
	if f.ColumnStride == 1 && words*f.RowStride <= inPlaceWords {
		return Panels{Data: f.Data, Words: words, Columns: columns, Stride: f.RowStride, PanelStride: p.PanelWidth()}
	}
	count := (columns + p.PanelWidth() - 1) / p.PanelWidth()
	return p.pack(memory.Matrix(count*(words+1), p.PanelWidth()).Data, f, words, columns)
}

// Pack lays out the weights of up to [Product.PanelWidth] outputs, which have a row each, as one panel.
// dst has room for [Product.Words] rows of [Padded] outputs, and must not overlap the weights.
func (p *Product) Pack(dst []float32, memory Memory, weights Matrix) Panels {
	words := p.Left(memory, weights.Factor(), weights.Rows, weights.Columns).T()
	return p.pack(dst, words, p.Words(weights.Columns), weights.Rows)
}

// pack copies a factor that is in words to dst, one panel after another.
func (p *Product) pack(dst []float32, f Factor, words, columns int) Panels {
	width := min(p.PanelWidth(), Padded(columns))
	count := (columns + width - 1) / width
	// A spare row between panels keeps them from competing for the same lines of the cache.
	packed := Panels{Words: words, Columns: columns, Stride: width, PanelStride: (words + 1) * width}
	packed.Data = dst[:count*packed.PanelStride-width]
	panel := func(i int) Matrix {
		return Matrix{
			Data:    dst[i*packed.PanelStride:],
			Rows:    words,
			Columns: min(width, columns-i*width),
			Stride:  width,
		}
	}
	if f.ColumnStride != 1 {
		for i := range count {
			p.transpose(panel(i), f.From(0, i*width))
		}
		return packed
	}
	// A row's whole panels are copied as the rows of one matrix, so that it is read from its start to its end.
	whole := Padded(columns) / width
	for row := range words {
		to := Matrix{Data: dst[row*width:], Rows: whole, Columns: width, Stride: packed.PanelStride}
		p.rowwise.Copy(to, Matrix{Data: f.From(row, 0).Data, Rows: whole, Columns: width, Stride: width})
	}
	if whole < count {
		last := panel(whole)
		p.rowwise.Copy(last, Matrix{f.From(0, whole*width).Data, words, last.Columns, f.RowStride})
	}
	return packed
}

// StripRows is the number of rows that the kernel Transpose takes.
const StripRows = 8

// transpose is [Matrix.Fill] for a transposed matrix. What is left over from whole strips is copied one by one.
func (p *Product) transpose(dst Matrix, f Factor) {
	rows, columns := dst.Rows&^(Group-1), dst.Columns&^(StripRows-1)
	dst.ClearPadding()
	for column := 0; rows > 0 && column < columns; column += StripRows {
		strip := Matrix{Data: f.From(0, column).Data, Rows: StripRows, Columns: rows, Stride: f.ColumnStride}
		p.rowwise.Transpose(Matrix{Data: dst.Data[column:], Rows: rows, Columns: StripRows, Stride: dst.Stride}, strip)
	}
	if columns < dst.Columns {
		dst.RowRange(0, rows).Paste(columns, dst.Columns-columns, f.From(0, columns))
	}
	if rows < dst.Rows {
		dst.RowRange(rows, dst.Rows-rows).Paste(0, dst.Columns, f.From(rows, 0))
	}
}

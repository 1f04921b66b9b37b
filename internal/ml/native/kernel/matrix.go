package kernel

// Group is the number of columns that kernels take at a time, which is the widest vector of any set.
const Group = 16

// Padded rounds a number of columns up to whole groups.
func Padded(columns int) int { return (columns + Group - 1) &^ (Group - 1) }

// Matrix is rows of numbers. Each row is padded with zeros to a whole [Group], so that no kernel has a
// ragged end to deal with. Kernels read the padding, and keep it at zero unless they say otherwise.
type Matrix struct {
	Data          []float32
	Rows, Columns int
	// Stride is the distance from one row to the next. With zero, one row stands for all.
	Stride int
}

// Over returns a matrix whose padded rows lie end to end in data.
func Over(data []float32, rows, columns int) Matrix {
	stride := Padded(columns)
	return Matrix{Data: data[:rows*stride], Rows: rows, Columns: columns, Stride: stride}
}

var zeros = make([]float32, 4096)

// Zeros returns a matrix of zeros, which must not be written to.
func Zeros(rows, columns int) Matrix {
	row := zeros
	if Padded(columns) > len(row) {
		row = make([]float32, Padded(columns))
	}
	return Matrix{Data: row, Rows: rows, Columns: columns}
}

// Row returns a row without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Columns] }

// PaddedRow returns a row with its padding.
func (m Matrix) PaddedRow(i int) []float32 { return m.Data[i*m.Stride:][:Padded(m.Columns)] }

// RowRange returns n rows, from start.
func (m Matrix) RowRange(start, n int) Matrix {
	if start+n > m.Rows {
		panic("kernel: rows beyond the matrix")
	}
	return Matrix{Data: m.Data[start*m.Stride:], Rows: n, Columns: m.Columns, Stride: m.Stride}
}

// CanShare reports whether [Matrix.ColumnRange] can give those columns.
// It can if they are whole groups, padding included.
func (m Matrix) CanShare(start, n int) bool {
	end := start + n
	return start%Group == 0 && (end == m.Columns || end < m.Columns && n%Group == 0)
}

// ColumnRange returns n columns, from start.
func (m Matrix) ColumnRange(start, n int) Matrix {
	if !m.CanShare(start, n) {
		panic("kernel: columns that are not whole groups of the matrix")
	}
	return Matrix{Data: m.Data[start:], Rows: m.Rows, Columns: n, Stride: m.Stride}
}

// Repeated returns the first row as many times over.
func (m Matrix) Repeated(rows int) Matrix {
	return Matrix{Data: m.Data, Rows: rows, Columns: m.Columns}
}

// Factor is one side of a product: a matrix, or a transposed one.
type Factor struct {
	Data                    []float32
	RowStride, ColumnStride int
}

// Factor returns m as a side of a product.
func (m Matrix) Factor() Factor { return Factor{Data: m.Data, RowStride: m.Stride, ColumnStride: 1} }

// T returns the transposed factor.
func (f Factor) T() Factor {
	return Factor{Data: f.Data, RowStride: f.ColumnStride, ColumnStride: f.RowStride}
}

// From returns the part of the factor that starts at a row and a column.
func (f Factor) From(row, column int) Factor {
	f.Data = f.Data[row*f.RowStride+column*f.ColumnStride:]
	return f
}

// ClearPadding sets the padding to zero, after a kernel that doesn't keep it so.
func (m Matrix) ClearPadding() {
	if m.Columns%Group == 0 {
		return
	}
	for i := range m.Rows {
		clear(m.PaddedRow(i)[m.Columns:])
	}
}

// Fill sets m to the values of a factor.
func (m Matrix) Fill(from Factor) {
	m.ClearPadding()
	m.Paste(0, m.Columns, from)
}

// Paste sets n columns of m, from start, to the values of a factor.
func (m Matrix) Paste(start, n int, from Factor) {
	to, stride := m.Data[start:], m.Stride
	if from.ColumnStride == 1 && n >= Group {
		for i := range m.Rows {
			copy(to[i*stride:][:n], from.Data[i*from.RowStride:][:n])
		}
		return
	}
	// A few rows at a time, so that both sides stay in the cache whichever way the factor lies.
	const rowsAtOnce = 64
	for first := 0; first < m.Rows; first += rowsAtOnce {
		end := min(first+rowsAtOnce, m.Rows)
		for j := range n {
			target, source := first*stride+j, first*from.RowStride+j*from.ColumnStride
			for range end - first {
				to[target] = from.Data[source]
				target += stride
				source += from.RowStride
			}
		}
	}
}

package tabular

import (
	"fmt"
	"io"
)

// VectorWriter writes embeddings as CSV, each after the cells that say whose it is.
type VectorWriter struct{ rows *rowWriter }

// NewVectorWriter adds the columns e0, e1 and so on to the given ones.
func NewVectorWriter(out io.Writer, size int, columns ...string) VectorWriter {
	for i := range size {
		columns = append(columns, fmt.Sprint("e", i))
	}
	return VectorWriter{newRowWriter(out, columns, Options{})}
}

// Write writes some vectors, and flushes.
func (w VectorWriter) Write(vectors [][]float32, whose func(i int) []any) error {
	rows := make([][]any, len(vectors))
	for i, vector := range vectors {
		rows[i] = whose(i)
		for _, x := range vector {
			rows[i] = append(rows[i], x)
		}
	}
	return w.rows.write(rows)
}

package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// parquetSource reads a column for each leaf of the schema. Its lines are row numbers.
type parquetSource struct {
	reader  *Reader
	file    *File
	groups  []parquet.RowGroup
	rows    parquet.Rows
	batch   []parquet.Row
	unread  []parquet.Row
	formats []func(parquet.Value) string
	cells   []string
	line    int
	total   int64
}

func (r *Reader) openParquet(f *File) error {
	content, size, err := f.randomAccess()
	if err != nil {
		return err
	}
	var footer [4]byte
	if _, err := content.ReadAt(footer[:], max(size-8, 0)); err != nil || int64(binary.LittleEndian.Uint32(footer[:])) > size {
		return f.readError(errors.New("no Parquet footer"))
	}
	file, err := openParquetFile(content, size)
	if err != nil {
		return f.readError(err)
	}
	left := allowance(size)
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if left -= max(chunk.MetaData.TotalUncompressedSize, 0); left < 0 {
				return f.readError(errExpansion)
			}
		}
	}
	if file.NumRows() > allowance(size) {
		return f.readError(errExpansion)
	}
	file, err = withoutLegacyLZ4(file, allowance(size))
	if err != nil {
		return f.readError(err)
	}
	units, err := durationUnits(file)
	if err != nil {
		return f.readError(err)
	}
	s := &parquetSource{reader: r, file: f, groups: file.RowGroups(), batch: make([]parquet.Row, 256), total: file.NumRows()}
	var header []string
	halves := halfFloats(file)
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		header = append(header, strings.TrimSuffix(strings.Join(path, "."), ".list.element"))
		s.formats = append(s.formats, formatterFor(leaf.Node.Type()))
		if halves[i] {
			s.formats[i] = formatHalf
		}
	}
	s.cells, r.source, r.typed, r.keyed = make([]string, len(header)), s, true, true
	if err := r.setHeader(row{cells: header}); err != nil {
		return err
	}
	for i, name := range r.stored {
		r.columns[i].unit = units[name]
	}
	return nil
}

func openParquetFile(content io.ReaderAt, size int64) (*parquet.File, error) {
	return parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

func (s *parquetSource) close() {
	if s.rows != nil {
		_ = s.rows.Close()
		s.rows = nil
	}
}

func (s *parquetSource) next() (row, error) {
	err := s.reader.guard(func() error {
		if err := s.fill(); err != nil {
			return err
		}
		s.line++
		clear(s.cells)
		for _, value := range s.unread[0] {
			if value.IsNull() {
				continue
			}
			i := value.Column()
			text := s.formats[i](value)
			if value.RepetitionLevel() > 0 {
				text = s.cells[i] + ";" + text
			}
			if s.cells[i] = text; len(text) > maxCell {
				break
			}
		}
		s.unread = s.unread[1:]
		return nil
	})
	return row{cells: s.cells, line: s.line, quoted: true}, err
}

func (s *parquetSource) fill() error {
	for len(s.unread) == 0 {
		if s.rows == nil {
			if len(s.groups) == 0 && int64(s.line) != s.total {
				return s.file.readError(fmt.Errorf("%d rows of %d", s.line, s.total))
			} else if len(s.groups) == 0 {
				return io.EOF
			}
			s.rows, s.groups = s.groups[0].Rows(), s.groups[1:]
		}
		n, err := s.rows.ReadRows(s.batch)
		if err != nil && !errors.Is(err, io.EOF) {
			return s.file.readError(err)
		}
		// Values point into the group's pages, so it is closed only once they are used.
		if s.unread = s.batch[:n]; n == 0 {
			s.close()
		}
	}
	return nil
}

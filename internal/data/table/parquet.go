package table

import (
	"cmp"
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
	file, err := openCheckedParquet(content, size)
	if err != nil {
		return f.readError(err)
	}
	units, err := durationUnits(file)
	if err != nil {
		return f.readError(err)
	}
	header, formats := parquetColumns(file)
	r.source = &parquetSource{
		reader:  r,
		file:    f,
		groups:  file.RowGroups(),
		batch:   make([]parquet.Row, 256),
		formats: formats,
		cells:   make([]string, len(header)),
		total:   file.NumRows(),
	}
	r.typed = true
	r.keyed = true
	if err := r.setHeader(row{cells: header}); err != nil {
		return err
	}
	for i, name := range r.stored {
		r.columns[i].unit = units[name]
	}
	return nil
}

// openCheckedParquet refuses a file that declares more than a file of its size may hold.
func openCheckedParquet(content io.ReaderAt, size int64) (*parquet.File, error) {
	// A file ends in the length of its footer and the four bytes PAR1.
	var footerLength [4]byte
	_, err := content.ReadAt(footerLength[:], max(size-8, 0))
	if err != nil || int64(binary.LittleEndian.Uint32(footerLength[:])) > size {
		return nil, errors.New("no Parquet footer")
	}
	file, err := openParquetFile(content, size)
	if err != nil {
		return nil, err
	}
	limit := expansionLimit(size)
	left := limit
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			left -= max(chunk.MetaData.TotalUncompressedSize, 0)
			if left < 0 {
				return nil, errExpansion
			}
		}
	}
	if file.NumRows() > limit {
		return nil, errExpansion
	}
	return withoutLegacyLZ4(file, limit)
}

// parquetColumns gives each column's name, and the function that spells its values.
func parquetColumns(file *parquet.File) (names []string, formats []func(parquet.Value) string) {
	halves := halfFloats(file)
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		format := formatterFor(leaf.Node.Type())
		if halves[i] {
			format = formatHalf
		}
		names = append(names, strings.TrimSuffix(strings.Join(path, "."), ".list.element"))
		formats = append(formats, format)
	}
	return names, formats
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
	err := s.reader.catchPanic(func() error {
		if err := s.fill(); err != nil {
			return err
		}
		s.line++
		s.setCells(s.unread[0])
		s.unread = s.unread[1:]
		return nil
	})
	return row{cells: s.cells, line: s.line, quoted: true}, err
}

// setCells spells a row's values. The items of a list are joined, by default with semicolons.
func (s *parquetSource) setCells(values parquet.Row) {
	clear(s.cells)
	for _, value := range values {
		if value.IsNull() {
			continue
		}
		i := value.Column()
		text := s.formats[i](value)
		if value.RepetitionLevel() > 0 {
			text = s.cells[i] + cmp.Or(s.reader.columns[i].separator, ";") + text
		}
		s.cells[i] = text
		if len(text) > maxCell {
			return // the row will be refused
		}
	}
}

// fill reads a batch of rows if none is left.
func (s *parquetSource) fill() error {
	for len(s.unread) == 0 {
		if s.rows == nil {
			if len(s.groups) == 0 && int64(s.line) != s.total {
				return s.file.readError(fmt.Errorf("%d rows of %d", s.line, s.total))
			}
			if len(s.groups) == 0 {
				return io.EOF
			}
			s.rows = s.groups[0].Rows()
			s.groups = s.groups[1:]
		}
		n, err := s.rows.ReadRows(s.batch)
		if err != nil && !errors.Is(err, io.EOF) {
			return s.file.readError(err)
		}
		s.unread = s.batch[:n]
		// Values point into the group's pages, so it is closed only once they are used.
		if n == 0 {
			s.close()
		}
	}
	return nil
}

// JoinListsWith sets what stands between the items of a column of Parquet lists. It must be called before Next.
func (r *Reader) JoinListsWith(col int, separator string) { r.columns[col].separator = separator }

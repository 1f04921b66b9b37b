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
	parquet *parquet.File
	// group is the index of the next row group, and skipped marks the columns that are not decoded.
	group   int
	skipped []bool
	rows    parquet.Rows
	batch   []parquet.Row
	unread  []parquet.Row
	formats []func(parquet.Value) string
	cells   []string
	// lists has the text so far of each cell that is a list.
	lists [][]byte
	line  int
	total int64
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
		parquet: file,
		skipped: make([]bool, len(header)),
		lists:   make([][]byte, len(header)),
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
	if file.NumRows() > expansionLimit(size)/valueSize {
		return nil, errExpansion
	}
	return withoutLegacyLZ4(file, min(expansionLimit(size), maxDocument))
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
		values := s.unread[0]
		s.unread = s.unread[1:]
		return s.file.readError(s.setCells(values))
	})
	return row{cells: s.cells, line: s.line, quoted: true}, err
}

// setCells spells a row's values. The items of a list are joined, by default with semicolons.
func (s *parquetSource) setCells(values parquet.Row) error {
	for i, skipped := range s.skipped {
		s.cells[i] = ""
		s.lists[i] = s.lists[i][:0]
		if skipped { // which may have held something, so the row isn't empty
			s.cells[i] = "?"
		}
	}
	for _, value := range values {
		if value.IsNull() {
			continue
		}
		i := value.Column()
		text := s.formats[i](value)
		if err := s.file.expansion.decoded(int64(len(text))); err != nil {
			return err
		}
		if value.RepetitionLevel() == 0 {
			s.cells[i] = text
		} else if len(s.lists[i]) <= maxCell { // or else the row will be refused
			s.lists[i] = append(append(s.lists[i], cmp.Or(s.reader.columns[i].separator, ";")...), text...)
		}
	}
	for i, rest := range s.lists {
		s.cells[i] += string(rest)
	}
	return s.file.expansion.ctx.Err()
}

// fill reads a batch of rows if none is left.
func (s *parquetSource) fill() error {
	for len(s.unread) == 0 {
		if s.rows == nil {
			isLast := s.group == len(s.parquet.RowGroups())
			if isLast && int64(s.line) != s.total {
				return s.file.readError(fmt.Errorf("%d rows of %d", s.line, s.total))
			}
			if isLast {
				return io.EOF
			}
			if err := s.openGroup(); err != nil {
				return s.file.readError(err)
			}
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

package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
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
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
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
	s := &parquetSource{reader: r, file: f, groups: file.RowGroups(), batch: make([]parquet.Row, 256), total: file.NumRows()}
	var header []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		header = append(header, strings.TrimSuffix(strings.Join(path, "."), ".list.element"))
		s.formats = append(s.formats, formatterFor(leaf.Node.Type()))
	}
	s.cells, r.source, r.typed = make([]string, len(header)), s, true
	return r.setHeader(row{cells: header})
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

// formatterFor gives the function that spells a column's values as a text table would.
func formatterFor(t parquet.Type) func(parquet.Value) string {
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.TimestampType:
		layout := "2006-01-02T15:04:05.999999999"
		if l.IsAdjustedToUTC {
			layout += "Z"
		}
		perSecond := int64(time.Second / l.Unit.Value.Duration())
		return func(v parquet.Value) string {
			return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond)).UTC().Format(layout)
		}
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) }
	case *format.DecimalType:
		return func(v parquet.Value) string { return formatDecimal(v, int(min(max(l.Scale, 0), 76))) }
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 64 {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		} else if !l.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }
		}
	case *format.UUIDType:
		return func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	}
	return formatPlain
}

func formatPlain(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Float:
		return strings.TrimPrefix(strconv.FormatFloat(float64(v.Float()), 'f', -1, 32), "NaN")
	case parquet.Double:
		return strings.TrimPrefix(FormatNumber(v.Double()), "NaN")
	case parquet.Int96: // Spark's timestamps: nanoseconds, then a Julian day
		const julianEpoch = 2440588
		t := v.Int96()
		return time.Unix((int64(t[2])-julianEpoch)*86400, int64(t[1])<<32|int64(t[0])).UTC().Format(time.RFC3339Nano)
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if !utf8.Valid(v.ByteArray()) {
			return fmt.Sprintf("%x", v.ByteArray())
		}
		return string(v.ByteArray())
	default:
		return v.String()
	}
}

func formatDecimal(v parquet.Value, scale int) string {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default: // big-endian two's complement
		b := v.ByteArray()
		if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	text := new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
	if scale > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

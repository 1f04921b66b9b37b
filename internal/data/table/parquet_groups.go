package table

import (
	"bufio"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// About so many bytes are taken by a decoded value, and by an item of a list, which is held with the rest of its row.
const (
	valueSize = 8
	itemSize  = 32
)

// ReadOnly says which of the columns will be read. A format that stores its columns apart then doesn't decode the
// others.
// It must be called before Next.
func (r *Reader) ReadOnly(isRead func(col int) bool) {
	s, isParquet := r.source.(*parquetSource)
	if !isParquet || r.reshaped || s.line > 0 {
		return
	}
	for col := range s.skipped {
		s.skipped[col] = !isRead(col)
	}
	if !slices.Contains(s.skipped, false) { // The rows are counted by one of them.
		clear(s.skipped)
	}
}

// someColumns is a row group that lacks the others.
type someColumns struct {
	parquet.RowGroup
	chunks []parquet.ColumnChunk
}

func (g someColumns) ColumnChunks() []parquet.ColumnChunk { return g.chunks }

// openGroup begins the next row group, unless its pages declare more than the file may expand to.
func (s *parquetSource) openGroup() error {
	group := someColumns{RowGroup: s.parquet.RowGroups()[s.group]}
	paths := s.parquet.Schema().Columns()
	for col, chunk := range group.RowGroup.ColumnChunks() {
		if s.skipped[col] {
			continue
		}
		size := int64(valueSize)
		if leaf, _ := s.parquet.Schema().Lookup(paths[col]...); leaf.MaxRepetitionLevel > 0 {
			size = itemSize
		}
		if err := s.countPages(s.parquet.Metadata().RowGroups[s.group].Columns[col].MetaData, size); err != nil {
			return err
		}
		if err := s.checkDictionary(chunk); err != nil {
			return err
		}
		group.chunks = append(group.chunks, chunk)
	}
	s.rows = parquet.NewRowGroupRowReader(group)
	s.group++
	return nil
}

// countPages goes by the pages' own headers, since those are what the library allocates by.
func (s *parquetSource) countPages(chunk format.ColumnMetaData, size int64) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = min(start, chunk.DictionaryPageOffset)
	}
	in := bufio.NewReader(io.NewSectionReader(s.parquet, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in))
	for {
		if _, err := in.Peek(1); err != nil {
			return nil //nolint:nilerr // The library reports a chunk that is cut short.
		}
		var header format.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return err
		}
		values := max(0, header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues,
			header.DictionaryPageHeader.V.NumValues)
		if err := s.file.expansion.decoded(
			size*int64(values) + int64(max(0, header.UncompressedPageSize)),
		); err != nil {
			return err
		}
		if _, err := in.Discard(int(header.CompressedPageSize)); err != nil {
			return err
		}
	}
}

// checkDictionary refuses, before any row is read, a column that repeats long texts past the limit.
func (s *parquetSource) checkDictionary(chunk parquet.ColumnChunk) error {
	const longText = 1 << 10
	if chunk.Type().Kind() != parquet.ByteArray {
		return nil
	}
	pages := chunk.Pages()
	defer pages.Close()
	left := expansionLimit(s.file.expansion.packed) - s.file.expansion.unpacked
	for {
		page, err := pages.ReadPage()
		if err != nil {
			return nil //nolint:nilerr // Reading the rows reports any but the end.
		}
		dictionary := page.Dictionary()
		if dictionary == nil || dictionary.Size() < longText {
			parquet.Release(page)
			return nil
		}
		data := page.Data()
		for _, index := range data.Int32() {
			left -= int64(len(dictionary.Index(index).ByteArray()))
		}
		parquet.Release(page)
		if left < 0 {
			return errExpansion
		}
	}
}

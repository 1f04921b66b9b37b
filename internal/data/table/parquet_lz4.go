package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errPage = errors.New("a page of LZ4 is not valid")

// withoutLegacyLZ4 returns a file that the library can read. It lacks the older of Parquet's two codecs for LZ4,
// and takes no others. So a file that has it is copied in memory with those pages unpacked, up to limit bytes.
func withoutLegacyLZ4(file *parquet.File, limit int64) (*parquet.File, error) {
	metadata := file.Metadata()
	var legacy []*format.ColumnMetaData
	for _, group := range metadata.RowGroups {
		for i := range group.Columns {
			if chunk := &group.Columns[i].MetaData; chunk.Codec == format.Lz4 {
				legacy = append(legacy, chunk)
			}
		}
	}
	if len(legacy) == 0 {
		return file, nil
	}
	original, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, err
	}
	content := slices.Clip(original)
	for _, chunk := range legacy {
		start := chunk.DataPageOffset
		if chunk.DictionaryPageOffset > 0 {
			start = min(start, chunk.DictionaryPageOffset)
		}
		size := chunk.TotalCompressedSize
		if start < 0 || size < 0 || size > file.Size()-start {
			return nil, errPage
		}
		moved := int64(len(content))
		content, err = appendPages(content, original[start:start+size], limit)
		if err != nil {
			return nil, err
		}
		chunk.Codec = format.Uncompressed
		chunk.TotalCompressedSize = int64(len(content)) - moved
		chunk.DataPageOffset = moved
		chunk.DictionaryPageOffset = 0
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
	if err != nil {
		return nil, err
	}
	content = append(content, footer...)
	content = binary.LittleEndian.AppendUint32(content, uint32(len(footer)))
	content = append(content, "PAR1"...)
	return openParquetFile(bytes.NewReader(content), int64(len(content)))
}

// appendPages appends a column's pages, unpacked.
func appendPages(content, pages []byte, limit int64) ([]byte, error) {
	protocol := new(thrift.CompactProtocol)
	in := bytes.NewBuffer(pages)
	for in.Len() > 0 {
		var header format.PageHeader
		if err := thrift.NewDecoder(protocol.NewReader(in)).Decode(&header); err != nil {
			return nil, err
		}
		if int64(len(content))+int64(header.UncompressedPageSize) > limit {
			return nil, errExpansion
		}
		page, err := unpackPage(header, in.Next(max(0, int(header.CompressedPageSize))))
		if err != nil {
			return nil, err
		}
		header.CompressedPageSize = int32(len(page))
		header.CRC = 0
		encoded, err := thrift.Marshal(protocol, &header)
		if err != nil {
			return nil, err
		}
		content = append(content, encoded...)
		content = append(content, page...)
	}
	return content, nil
}

func unpackPage(header format.PageHeader, packed []byte) ([]byte, error) {
	levels := 0 // the bytes before the values, which the second kind of page doesn't compress
	if v2 := header.DataPageHeaderV2; v2.Valid {
		if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
			return packed, nil
		}
		levels = int(v2.V.DefinitionLevelsByteLength) + int(v2.V.RepetitionLevelsByteLength)
	}
	if levels < 0 || levels > len(packed) || levels > int(header.UncompressedPageSize) {
		return nil, errPage
	}
	page := make([]byte, header.UncompressedPageSize)
	copy(page, packed[:levels])
	// Hadoop's writers put their blocks in frames, and the others wrote one bare block.
	unpacked := unpackFrames(page[levels:], packed[levels:])
	if !unpacked {
		unpacked = unpackBlock(page[levels:], packed[levels:])
	}
	if !unpacked {
		return nil, errPage
	}
	return page, nil
}

func unpackBlock(out, block []byte) bool {
	n, err := lz4.UncompressBlock(block, out)
	return err == nil && n == len(out)
}

// unpackFrames fills out from frames that each have an unpacked size, a packed size and a block.
func unpackFrames(out, frames []byte) bool {
	for len(frames) >= 8 {
		size := int64(binary.BigEndian.Uint32(frames))
		packed := int64(binary.BigEndian.Uint32(frames[4:]))
		frames = frames[8:]
		if size > int64(len(out)) || packed > int64(len(frames)) {
			return false
		}
		unpacked := unpackBlock(out[:size], frames[:packed])
		if !unpacked {
			return false
		}
		out = out[size:]
		frames = frames[packed:]
	}
	return len(out) == 0 && len(frames) == 0
}

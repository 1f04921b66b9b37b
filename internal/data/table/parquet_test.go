package table

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

type parquetRow struct {
	ID    uint64    `parquet:"id"`
	Text  *string   `parquet:"text,optional"`
	At    time.Time `parquet:"at,timestamp(microsecond)"`
	Day   int32     `parquet:"day,date"`
	Score int64     `parquet:"score,decimal(2:10)"`
	Share float32   `parquet:"share"`
	Right bool      `parquet:"right"`
	Tags  []int32   `parquet:"tags,list"`
}

func parquetFile(rows int) []byte {
	var b bytes.Buffer
	all := make([]parquetRow, rows)
	all[rows-1] = parquetRow{
		ID:    1<<64 - 1,
		Text:  new("é"),
		At:    time.Date(2024, 1, 2, 3, 4, 5, 6000, time.UTC),
		Day:   19724,
		Score: -1250,
		Share: 0.1,
		Right: true,
		Tags:  []int32{1, 2},
	}
	must(0, parquet.Write(&b, all, parquet.MaxRowsPerRowGroup(300)))
	return b.Bytes()
}

func TestParquet(t *testing.T) {
	rows := must(parse(string(parquetFile(1000)), idText))
	equal(t, 1001, len(rows))
	equal(t, []string{"id", "text", "at", "day", "score", "share", "right", "tags"}, rows[0])
	const last = "18446744073709551615 é 2024-01-02T03:04:05.000006Z 2024-01-02 -12.5 0.1 true 1;2"
	equal(t, strings.Fields(last), rows[1000])
}

func fixture(name string) *File {
	return NewFile(context.Background(), name, bytes.NewReader(must(os.ReadFile(filepath.Join("testdata", name)))))
}

func TestArrowTypes(t *testing.T) {
	r := must(fixture("arrow-types.parquet").Table(Options{}))
	defer r.Close()
	var got []string
	for r.Next() {
		got = append(got, r.Text(0))
		for col := 1; col < 4; col++ {
			seconds, _, err := r.Seconds(col, 0)
			got = append(got, fmt.Sprint(must(seconds, err)))
		}
	}
	equal(t, strings.Fields("0.1 45 45 45  -2.5 NaN NaN NaN  1000 0 0.5 1e-09"), got)
}

func TestLegacyLZ4(t *testing.T) {
	content, size, err := fixture("legacy-lz4.parquet").randomAccess()
	file := must(openParquetFile(content, must(size, err)))
	equal(t, format.Lz4, file.Metadata().RowGroups[0].Columns[0].MetaData.Codec)
	rows := must(rowsOf(fixture("legacy-lz4.parquet"), idText))
	equal(t, 301, len(rows))
	for i, row := range rows[1:] {
		equal(t, []string{fmt.Sprint(i), fmt.Sprint("answer ", i%7)}, row)
	}

	// Hadoop's writers frame each block with its two sizes.
	want := strings.Repeat("abc", 100)
	var frames []byte
	for _, part := range []string{want[:200], want[200:]} {
		block := make([]byte, lz4.CompressBlockBound(len(part)))
		block = block[:must(lz4.CompressBlock([]byte(part), block, nil))]
		frames = binary.BigEndian.AppendUint32(frames, uint32(len(part)))
		frames = append(binary.BigEndian.AppendUint32(frames, uint32(len(block))), block...)
	}
	equal(t, want, string(must(unpackPage(format.PageHeader{UncompressedPageSize: 300}, frames))))
}

// What is inside a file can't crash its parser, or make it take more than its limit.
func FuzzInnerFormats(f *testing.F) {
	f.Add([]byte(`{"statements": [{"id": 1, "text": {"a": [2]}}, [{}]], "more": ""}`))
	f.Add(must(os.ReadFile("testdata/legacy-lz4.parquet"))[4:600])
	content, size, err := fixture("arrow-types.parquet").randomAccess()
	schema, _ := must(openParquetFile(content, must(size, err))).Lookup("ARROW:schema")
	f.Add(must(base64.StdEncoding.DecodeString(schema)))
	f.Fuzz(func(t *testing.T, content []byte) {
		units, _ := parseArrowSchema(content)
		for name, unit := range units {
			if !slices.Contains(arrowUnits[:], unit) {
				t.Errorf("%q has the unit %v", name, unit)
			}
		}
		const limit = 1 << 16
		if pages, err := appendPages(nil, content, limit); err == nil && len(pages) > limit+2*len(content) {
			t.Errorf("%d bytes of pages", len(pages))
		}
		rows, err := rowsOf(NewFile(context.Background(), "t.json", bytes.NewReader(content)), Options{AllKeys: true})
		if err == nil && content[0] != 'P' && len(rows) > 1+bytes.Count(content, []byte("{")) {
			t.Errorf("%d rows from fewer objects", len(rows)-1)
		}
	})
}

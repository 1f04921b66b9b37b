package table

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
	"github.com/xuri/excelize/v2"
)

func fixture(name string) *File {
	return NewFile(name, bytes.NewReader(must(os.ReadFile(filepath.Join("testdata", name)))))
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
	equal(
		t,
		format.Lz4,
		must(openParquetFile(content, must(size, err))).Metadata().RowGroups[0].Columns[0].MetaData.Codec,
	)
	rows := must(rowsOf(fixture("legacy-lz4.parquet"), idText))
	equal(t, 301, len(rows))
	for i, row := range rows[1:] {
		equal(t, []string{fmt.Sprint(i), fmt.Sprint("answer ", i%7)}, row)
	}

	// Hadoop's writers frame each block with its two sizes.
	want, frames := strings.Repeat("abc", 100), []byte(nil)
	for _, part := range []string{want[:200], want[200:]} {
		block := make([]byte, lz4.CompressBlockBound(len(part)))
		block = block[:must(lz4.CompressBlock([]byte(part), block, nil))]
		frames = binary.BigEndian.AppendUint32(frames, uint32(len(part)))
		frames = append(binary.BigEndian.AppendUint32(frames, uint32(len(block))), block...)
	}
	equal(t, want, string(must(unpackPage(format.PageHeader{UncompressedPageSize: 300}, frames))))
}

// walkFiles saves some files in a new folder, and reads the rows of a path in it.
func walkFiles(t *testing.T, files map[string]string, path string, o Options) (rows [][]string, err error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	_, err = Walk([]string{filepath.Join(dir, path)}, func(f *File) error {
		more, err := rowsOf(f, o)
		rows = append(rows, more...)
		return err
	})
	return rows, err
}

func TestPartitionFolders(t *testing.T) {
	const content = "id,text\n1,a\n"
	files := map[string]string{
		"kept=here/t/item=a%2Fb/year=2024/p.csv":                      content,
		"kept=here/t/item=__HIVE_DEFAULT_PARTITION__/year=2025/p.csv": content,
		"kept=here/t/_temporary/0/item=c/year=2024/p.csv":             content,
	}
	header := []string{"id", "text", "item", "year"}
	for _, path := range []string{"kept=here/t", "kept=here/t/**/*.csv"} {
		equal(
			t,
			[][]string{header, {"1", "a", "", "2025"}, header, {"1", "a", "a/b", "2024"}},
			must(walkFiles(t, files, path, idText)),
		)
	}
}

func TestArchivesAndTablesThatAreNamed(t *testing.T) {
	delta := map[string]string{"t/_delta_log/0.json": "{}", "t/item=a/p.parquet": string(parquetFile(1))}
	for _, path := range []string{"t", "t/item=a", "t/*/*.parquet"} {
		_, err := walkFiles(t, delta, path, idText)
		refused(t, err, "it is a Delta table")
	}
	var locked bytes.Buffer
	w := zip.NewWriter(&locked)
	must(must(w.CreateHeader(&zip.FileHeader{Name: "a.csv", Flags: 1})).Write([]byte("scrambled")))
	check(t, w.Close())
	_, err := walkFiles(t, map[string]string{"a.zip": locked.String()}, "a.zip", idText)
	refused(t, err, "the archive is encrypted")

	packed := must(hex.DecodeString("425a6839314159265359e9ea3886000004598000100004200026200440200031" +
		"064c4101e93430427b9c778bb9229c284874f51c4300")) // from Python's bz2
	equal(
		t,
		[][]string{{"id", "text"}, {"1", "a"}},
		must(walkFiles(t, map[string]string{"d/a.csv.bz2": string(packed)}, "d", idText)),
	)
}

func TestUTF8IsNotReadInAnotherEncoding(t *testing.T) {
	o := Options{Need: idText.Need, Encoding: "windows-1252"}
	above := "id,text\n" + strings.Repeat("1,a\n", 5000)
	equal(t, []string{"2", "Zoë"}, must(parse(above+"2,Zo\xeb\n", o))[5001])
	equal(t, []string{"2", "Zoë"}, must(parse("\ufeff"+above+"2,Zoë\n", o))[5001])
	_, err := parse(above+"2,Zoë\n", o)
	refused(t, err, "data.encoding=utf-8")
}

func TestFooters(t *testing.T) {
	for ending, want := range map[string][]string{
		"\nExported 2025-03-01 by Canvas\n": {"", "a footer"},
		"(1 row)\n":                         {"", "a footer"},
		"\nAll marks are final\nPage 1\n":   {"", "a footer", "a footer"},
		"Generated on 1 March 2025,,\n":     {"", "a footer"},
		"2,,\n":                             {"", ""},
		"2,q\n":                             nil, // a file that was cut
		"\nnote\n3,q,c\n":                   nil,
	} {
		r := must(NewFile("t.csv", strings.NewReader("id,item,text\n1,q,a\n"+ending)).Table(idText))
		var got []string
		for r.Next() {
			got = append(got, r.Stray())
		}
		if want == nil {
			refused(t, r.Err(), "the row has only")
		} else if check(t, r.Err()); !slices.Equal(want, got) {
			t.Errorf("%q: got %q", ending, got)
		}
	}
}

func TestMergedCells(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Term 1"}, "A2": {"id", "text", "item"}, "A3": {1, "a", "glass"}, "A4": {2, "b"}, "A5": {3, "c"},
	} {
		check(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	check(t, book.MergeCell("Sheet1", "A1", "C1"))
	check(t, book.MergeCell("Sheet1", "C3", "C4"))
	equal(t, [][]string{{"id", "text", "item"}, {"1", "a", "glass"}, {"2", "b", "glass"}, {"3", "c", ""}},
		must(rowsOf(NewFile("t.xlsx", must(book.WriteToBuffer())), idText)))
}

func TestJSONListsAndNestedKeys(t *testing.T) {
	o := Options{Need: [][]string{{"id"}, {"a.b.c"}}}
	const first, second = `{"id": 1, "a": {"b": {"c": "x"}}}`, "{\n\"id\": 2}"
	for _, content := range []string{
		"[" + first + ",\n" + second + "]", "[[" + first + "," + second + "]]",
		`{"statements": [` + first + `], "more": "/next"} {"statements": [` + second + `]}`,
	} {
		r := must(NewFile("t.json", strings.NewReader(content)).Table(o))
		var got []string
		for r.Next() {
			got = append(got, r.Text(must(r.Column("id")))+r.Text(must(r.Column("a.b.c"))))
		}
		check(t, r.Err())
		equal(t, []string{"1x", "2"}, got)
	}
}

func TestAKeyThatAppearsLateBeginsAnotherTable(t *testing.T) {
	filler := strings.Repeat(`{"id": 1, "other": "`+long(maxCell-10)+"\"}\n", 6) // more than is searched for keys
	r := must(NewFile("t.jsonl", strings.NewReader(filler+`{"text": "late"}`)).Table(idText))
	var got []string
	for more := true; more; more = r.NextTable() {
		for r.Next() {
			got = append(got, r.Text(must(r.Column("text"))))
		}
	}
	check(t, r.Err())
	equal(t, []string{"", "", "", "", "", "", "late"}, got)
}

// The quick ways through a cell agree with the general ones, and a length of time survives being written out.
func FuzzSpansAndZones(f *testing.F) {
	for _, seed := range []string{
		"PT1H2M3.5S", "1 day, 1:02:03", "01:30", "1 min 5 secs", "2024-03-08 23:54:38 US/Eastern", "08MAR2024:23:54",
	} {
		f.Add(seed, "23:54")
	}
	f.Fuzz(func(t *testing.T, text, clock string) {
		if seconds, _, err := cellReader(text).Seconds(0, 0); err == nil && seconds >= 0 && seconds < 1e9 {
			again, _, err := cellReader("PT"+FormatNumber(seconds)+"S").Seconds(0, 0)
			if err != nil || math.Abs(again-seconds) > 1e-6 {
				t.Errorf("%v seconds came back as %v, %v", seconds, again, err)
			}
		}
		if quick, ok := parseISOInZone(text); ok && quick.zoneName != "UTC" && quick.zoneName != "GMT" {
			if general, ok := parseStamp(text); !ok || general != quick {
				t.Errorf("the quick way gives %v and the general way %v", quick, general)
			}
		}
		joined := cellReader("").JoinTime([]string{"2024-03-08", clock})
		at, err := cellReader(joined).Time(0, 0)
		if day := time.Date(2024, 3, 8, 12, 0, 0, 0, time.UTC); err == nil && at.Sub(day).Abs() > 48*time.Hour {
			t.Errorf("%q moved the date to %v", clock, at)
		}
	})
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
		rows, err := rowsOf(NewFile("t.json", bytes.NewReader(content)), Options{AllKeys: true})
		if err == nil && content[0] != 'P' && len(rows) > 1+bytes.Count(content, []byte("{")) {
			t.Errorf("%d rows from fewer objects", len(rows)-1)
		}
	})
}

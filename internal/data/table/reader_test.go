package table

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got)\n%s", d)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// rowsOf gives the header and then the rows.
func rowsOf(f *File, o Options) ([][]string, error) {
	r, err := f.Table(o)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rows := [][]string{r.Header}
	for r.Next() {
		cells := make([]string, len(r.Header))
		for i := range cells {
			cells[i] = r.Text(i)
		}
		rows = append(rows, cells)
	}
	return rows, r.Err()
}

func parse(content string, o Options) ([][]string, error) {
	return rowsOf(NewFile("t.csv", strings.NewReader(content)), o)
}

var idText = Options{Need: [][]string{{"id"}, {"text"}}}

func TestQuotes(t *testing.T) {
	const head = "id\ttext\tscore\n"
	for name, c := range map[string]struct {
		content, setting string
		want             []string
		err              string
	}{
		"excel":              {content: head + "1\t\"a \"\"b\"\"\nc\"\t1\n", want: []string{"a \"b\"\nc"}},
		"never closed":       {content: head + "1\t\"life and liberty\t1\n2\tb\t0\n", want: []string{`"life and liberty`, "b"}},
		"closed mid-cell":    {content: head + "1\t\"x\"\t1\n2\t\"a\" is b\t0\n", want: []string{`"x"`, `"a" is b`}},
		"inside a cell":      {content: head + "1\t5\" of rain\t1\n", want: []string{`5" of rain`}},
		"closed rows later":  {content: head + "1\t\"life\t1\n2\tb\t0\n3\tliberty\"\t1\n", err: "t.csv:2: a quote opens here and closes on line 4"},
		"told they are rows": {content: head + "1\t\"life\t1\n3\tliberty\"\t1\n", setting: "none", want: []string{`"life`, `liberty"`}},
		"told it is a cell":  {content: head + "1\t\"life\t1\n3\tliberty\"\t1\n", setting: "excel", want: []string{"life\t1\n3\tliberty"}},
		"both kinds":         {content: head + "1\t\"a \"\"b\"\"\"\t1\n2\t\"life\t0\n", err: "t.csv:3: column 2 begins with a quote and never closes"},
		"commas":             {content: "id,text\n1,\"life\n2,b\n", err: "data.quotes: none"},
		"commas, many rows":  {content: "id,text\n1,\"life\n" + strings.Repeat("2,b\n", 20) + "3,c\"\n", err: "looks like a row"},
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := parse(c.content, Options{Need: idText.Need, Quotes: c.setting})
			if c.err != "" {
				refused(t, err, c.err)
				return
			}
			check(t, err)
			var got []string
			for _, row := range rows[1:] {
				got = append(got, row[1])
			}
			equal(t, c.want, got)
		})
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "t.csv: the file is empty",
		"id,text\n1,a\n2":             "t.csv:3: the row has only 1 of the header's 2 columns",
		"id,text\n1,a, b\n":           "t.csv:2: the row has 3 columns but the header has 2",
		"id,text,\n1,a, b,\n":         "t.csv:2: the row has 4 columns",
		"id,text\n1,caf\xe9\n":        "t.csv:2: the text isn't UTF-8",
		"i\x00d\x00\n\x00":            "data.encoding: utf-16le",
		"id,text\n1,a\n\x00\x00\x00":  "t.csv:3: zero bytes",
		"\xd0\xcf\x11\xe0":            "old or password-protected Excel file",
		"PK\x03\x04 and no more":      "damaged or cut short",
		"PAR1\x15 and no more":        "damaged or cut short",
		"{\"id\":1}\n{\"id\":2,\n":    "t.csv:2: not valid JSON",
		"id,text\n1," + long(maxCell): "t.csv:2: column 2 is over the limit of 1 MiB",
		"id,text\n1," + long(maxRow):  "over the limit of 16 MiB",
		"id,text\n1,\"" + strings.Repeat("x\n", maxCell): "doesn't close within the limits",
		"id,text" + strings.Repeat(",x", maxColumns):     "limit of 16384 columns",
		"ARROW1\x00\x00":  "it is a Feather (Arrow) file",
		`[{"id":1},{"id"`: "damaged or cut short",
	} {
		_, err := parse(content, idText)
		refused(t, err, want)
	}
}

func long(n int) string { return strings.Repeat("x", n+1) }

func TestHeader(t *testing.T) {
	r := must(NewFile("t.csv", strings.NewReader("Score,SCORE,Elapsed Time ,a b,a_b\n")).Table(Options{}))
	equal(t, []int{1, 2, -1}, []int{must(r.Column("SCORE")), must(r.Column("elapsed_time")), must(r.Column("x"))})
	_, err := r.Column("score")
	refused(t, err, `t.csv:1: columns 1 and 2 are both named "score"`)

	text := Options{Need: [][]string{{"text"}}}
	equal(t, []string{"id", "answer"}, must(parse("id,answer\n1,a\n2,text\n3,b\n", text))[0])
	equal(t, [][]string{{"text"}, {"a, b"}, {""}, {"c"}}, must(parse("text\na, b\n\"\"\n\nc\x00\n", text)))
}

func TestJSONLines(t *testing.T) {
	equal(t, [][]string{{"text", "id", "n"}, {"NaN é", "12345678901234567890", ""}, {"", "b", ""}},
		must(parse(`{"text":"NaN \u00e9","id":12345678901234567890}`+"\n\n"+`{"id":"b","n":NaN}`, idText)))
}

func TestRowsArriveBeforeTheStreamEnds(t *testing.T) {
	in, out := io.Pipe()
	defer func() { _ = out.Close() }()
	go func() { _, _ = out.Write([]byte("id,text\n1,\"a, b\"\n")) }()
	timer := time.AfterFunc(30*time.Second, func() { out.CloseWithError(io.ErrNoProgress) })
	r := must(NewFile("stdin", in).Table(idText))
	if !r.Next() || r.Text(1) != "a, b" || !timer.Stop() {
		t.Errorf("the row didn't arrive: %v", r.Err())
	}
}

func TestRandomDialects(t *testing.T) {
	pieces := []string{"a", "b c", ",", ";", "\t", "|", `"`, `""`, "\n", "é", "漢", "NA", "007", "'", `\`, "="}
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[rng.IntN(len(from))] }
		delimiter, end := pick(",", ";", "\t", "|"), pick("\n", "\r\n", "\r")
		quoting, trailing := pick("needed", "all", "none"), pick("", delimiter)
		want := [][]string{[]string{"id", "text", "c", "d", "e"}[:2+rng.IntN(4)]}
		for i := range rng.IntN(8) {
			row := []string{fmt.Sprint(i)}
			for range want[0][1:] {
				cell := ""
				for range rng.IntN(5) {
					cell += pick(pieces...)
				}
				if quoting == "none" {
					cell = strings.NewReplacer(delimiter, "", "\n", "").Replace(cell)
				}
				row = append(row, strings.TrimSpace(cell))
			}
			want = append(want, row)
		}
		text := pick("", "sep="+delimiter+end) + pick("", "Marks, \"term 1"+end+end)
		for _, row := range want {
			for i, cell := range row {
				if quoting == "all" || quoting == "needed" && strings.ContainsAny(cell, delimiter+"\"\n") {
					cell = `"` + strings.NewReplacer(`"`, `""`, "\n", end).Replace(cell) + `"`
				}
				if i > 0 {
					text += delimiter
				}
				text += cell
			}
			text += trailing + end + pick("", "", end, delimiter+end)
		}
		switch rng.IntN(4) {
		case 0:
			text = "\ufeff" + text
		case 1:
			text = must(unicode.UTF16(rng.IntN(2) == 0, unicode.UseBOM).NewEncoder().String(text))
		}
		o := idText
		if quoting == "none" {
			o.Quotes = "none"
		}
		read := func() ([][]string, error) {
			return rowsOf(NewFile("t.txt", iotest.OneByteReader(strings.NewReader(text))), o)
		}
		got, err := read()
		if err != nil && strings.Contains(err.Error(), "data.quotes: excel") {
			o.Quotes = "excel"
			got, err = read()
		}
		if err != nil || !cmp.Equal(want, got) {
			t.Fatalf("seed %d: %q gave %q, %v", seed, text, got, err)
		}
	}
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	check(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	check(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Notes", "on", "this", "file"}))
	must(book.NewSheet("Term 1"))
	at := time.Date(2024, 1, 2, 13, 14, 15, 0, time.UTC)
	check(t, book.SetSheetRow("Term 1", "A1", &[]any{"Marks"}))
	check(t, book.SetSheetRow("Term 1", "B4", &[]any{"ID", "Text", "At", "N", "Empty"}))
	check(t, book.SetSheetRow("Term 1", "B7", &[]any{"007", "a\r\nb", at, 1.234}))
	open := func(o Options) (*Reader, error) { return NewFile("t.xlsx", must(book.WriteToBuffer())).Table(o) }

	r := must(open(idText))
	defer r.Close()
	equal(t, true, r.Next())
	equal(t, []any{"t.xlsx[Term 1]:7", "007", "a\nb", at, 1.234, ""},
		[]any{r.Place(r.Line()), must(r.ID(1)), r.Text(2), must(r.Time(3, 0)), must(r.Number(4)), r.Text(5)})

	must(book.NewSheet("Term 2"))
	check(t, book.SetSheetRow("Term 2", "A1", &[]any{"id", "text"}))
	_, err := open(idText)
	refused(t, err, "choose one with data.sheet")
	_, err = open(Options{Need: idText.Need, Sheets: []string{"Term 3"}})
	refused(t, err, "names none of its sheets")
	equal(t, "t.xlsx[Term 2]", must(open(Options{Need: idText.Need, Sheets: []string{"term 2"}})).Name)
}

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
	all[rows-1] = parquetRow{1<<64 - 1, new("é"), time.Date(2024, 1, 2, 3, 4, 5, 6000, time.UTC), 19724, -1250, 0.1, true, []int32{1, 2}}
	must(0, parquet.Write(&b, all, parquet.MaxRowsPerRowGroup(300)))
	return b.Bytes()
}

func TestParquet(t *testing.T) {
	rows := must(parse(string(parquetFile(1000)), idText))
	equal(t, 1001, len(rows))
	equal(t, []string{"id", "text", "at", "day", "score", "share", "right", "tags"}, rows[0])
	equal(t, []string{"18446744073709551615", "é", "2024-01-02T03:04:05.000006Z", "2024-01-02", "-12.5", "0.1", "true", "1;2"}, rows[1000])
}

func gzipped(content []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write(content))
	must(0, w.Close())
	return b.Bytes()
}

// archives packs pairs of name and content.
func archives(members ...string) (tgz, zipped []byte) {
	var a, b bytes.Buffer
	tw, zw := tar.NewWriter(&a), zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		must(0, tw.WriteHeader(&tar.Header{Name: members[i], Size: int64(len(members[i+1]))}))
		must(io.WriteString(io.MultiWriter(tw, must(zw.Create(members[i]))), members[i+1]))
	}
	must(0, tw.Close())
	must(0, zw.Close())
	return gzipped(a.Bytes()), b.Bytes()
}

func TestWalk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data [copy]")
	const content = "id,text\n1,a\n"
	tgz, zipped := archives("../up.csv", content, "__MACOSX/._up.csv", "x", "m.csv.gz", string(gzipped([]byte(content))))
	bomb := "id,text\n" + strings.Repeat(long(1000)+",\n", 2*freeExpansion/1000)
	tgzBomb, zipBomb := archives("big.csv", bomb)
	for name, data := range map[string][]byte{
		"ok/a.CSV": []byte(content), "ok/sub/b.csv.gz": gzipped([]byte(content)), "ok/c.tar.gz": tgz, "ok/d.zip": zipped,
		"ok/.DS_Store": nil, "ok/~$a.xlsx": nil, "ok/README.txt": nil, "ok/photo.png": nil,
		"bomb.tgz": tgzBomb, "bomb.zip": zipBomb, "bomb.csv.gz": gzipped([]byte(bomb)),
		"cut.tgz": tgz[:len(tgz)-5], "cut.csv.gz": gzipped([]byte(content))[:25],
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	walk := func(paths ...string) (names, skipped []string, err error) {
		for i := range paths {
			paths[i] = filepath.Join(dir, paths[i])
		}
		skipped, err = Walk(paths, func(f *File) error {
			rows, err := rowsOf(f, idText)
			names = append(names, fmt.Sprint(strings.TrimPrefix(f.Name, dir), " ", f.Stem(), " ", len(rows)))
			return err
		})
		return names, skipped, err
	}
	names, skipped, err := walk("ok/**/b.*", "ok")
	check(t, err)
	equal(t, []string{
		"/ok/sub/b.csv.gz b 2", "/ok/a.CSV a 2", "/ok/c.tar.gz/../up.csv up 2", "/ok/c.tar.gz/m.csv.gz m 2",
		"/ok/d.zip/../up.csv up 2", "/ok/d.zip/m.csv.gz m 2",
	}, names)
	equal(t, []string{filepath.Join(dir, "ok/photo.png")}, skipped)
	for path, want := range map[string]string{
		"bomb.tgz": "expands past the limit", "bomb.zip": "expands past the limit", "bomb.csv.gz": "expands past the limit",
		"cut.tgz": "cut short", "cut.csv.gz": "cut short", "absent.csv": "does not exist", "*.tsv": "no file matches",
	} {
		_, _, err := walk(path)
		refused(t, err, want)
	}
}

func fuzzFormat(f *testing.F, name string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := rowsOf(NewFile(name, strings.NewReader(content)), idText)
		if err != nil && !strings.HasPrefix(err.Error(), name) {
			t.Errorf("the error doesn't name the file: %v", err)
		}
		if name != "t.parquet" && !strings.HasPrefix(content, "P") && len(rows) > 1+strings.Count(content, "\n")+strings.Count(content, "\r")+1 {
			t.Errorf("%d rows from fewer lines", len(rows))
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzFormat(f, "t.csv", "id,text\n1,\"a\"\"\nb\"\n", "sep=;\r\nTitle\r\nid;text;\r\n1;2,5;", "id\ttext\n1\t\"a\n2\tb\n", "\xff\xfei\x00d\x00")
}

func FuzzJSONLines(f *testing.F) {
	fuzzFormat(f, "t.jsonl", `{"id":1,"text":"a\n","x":[NaN]}`+"\n"+`{"y":null}`)
}

// With no quoting to fall back on, a tab-separated file keeps every row or is refused.
func FuzzBareQuotes(f *testing.F) {
	f.Add(`"life and liberty`, `b`, `happiness"`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if strings.ContainsAny(a+b+c, "\t\r\n") {
			t.Skip()
		}
		rows, err := parse("id\ttext\tscore\n1\t"+a+"\t0\n2\t"+b+"\t0\n3\t"+c+"\t0\n", idText)
		if err == nil && len(rows) != 4 {
			t.Errorf("rows were lost: %q", rows)
		}
	})
}

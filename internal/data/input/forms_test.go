package input

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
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

// write saves a file in a new folder, and gives its path as a list.
func write(t testing.TB, name, content string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return []string{path}
}

// grid is a clean table. types has a letter for each column: id, time, number, boolean or s for text.
type grid struct {
	types string
	rows  [][]string
}

var (
	early = time.Date(2015, 11, 2, 19, 49, 38, 0, time.UTC)
	late  = time.Date(2015, 11, 22, 9, 0, 0, 0, time.UTC)
)

var kinds = map[string]struct {
	grid
	read func(Data, []string) (any, Summary, error)
	want any
}{
	"log": {
		grid{"itsbn", [][]string{
			{"student", "time", "exercise", "correct", "elapsed_time"},
			{"007", "2015-11-22 09:00:00", "café", "1", "12.5"},
			{"7", "2015-11-02 19:49:38", "None", "0", "3"},
			{"007", "2015-11-02 19:49:38", "q2", "", ""},
		}},
		func(d Data, paths []string) (any, Summary, error) { d.Log = paths; return histories(d) },
		[]history.History{
			{Student: "007", Interactions: []history.Interaction{
				{Time: early, Exercise: "q2"},
				{Time: late, Exercise: "café", Correct: new(1.0), Elapsed: new(12500 * time.Millisecond)},
			}},
			{Student: "7", Interactions: []history.Interaction{{Time: early, Exercise: "None", Correct: new(0.0), Elapsed: new(3 * time.Second)}}},
		},
	},
	"scores": {
		grid{"itsn", [][]string{
			{"student", "taken_at", "fold", "score"},
			{"007", "2015-11-22 09:00:00", "café", "42.5"},
			{"7", "2015-11-02 19:49:38", "None", "3"},
			{"8", "2015-11-02 19:49:38", "b", ""},
		}},
		func(d Data, paths []string) (any, Summary, error) { d.Scores = paths; return ReadScores(d) },
		[]history.Score{{Student: "007", Value: 42.5, TakenAt: late, Fold: "café"}, {Student: "7", Value: 3, TakenAt: early, Fold: "None"}},
	},
	"answers": {
		grid{"iisnn", [][]string{
			{"id", "item", "text", "score", "second_score"},
			{"007", "1", "café", "2.5", ""},
			{"7", "1", "None", "3", "3"},
			{"8", "2", "NA", "0", "1"},
		}},
		func(d Data, paths []string) (any, Summary, error) { return ReadAnswers(d, paths) },
		[]Answer{
			{ID: "007", Item: "1", Text: "café", Score: "2.5"},
			{ID: "7", Item: "1", Text: "None", Score: "3", SecondScore: "3"},
			{ID: "8", Item: "2", Text: "NA", Score: "0", SecondScore: "1"},
		},
	},
}

// respell changes the cells of some types, or with "h" the header.
func (g grid) respell(types string, change func(string) string) grid {
	g.rows = slices.Clone(g.rows)
	for i, row := range g.rows {
		g.rows[i] = slices.Clone(row)
		for j, cell := range row {
			if i == 0 && types == "h" || i > 0 && strings.Contains(types, g.types[j:j+1]) {
				g.rows[i][j] = change(cell)
			}
		}
	}
	return g
}

func (g grid) times(spell func(time.Time) string) string {
	return g.respell("t", func(s string) string { return spell(must(time.Parse(time.DateTime, s))) }).csv()
}

func (g grid) join(delimiter, end string) string {
	var b strings.Builder
	for _, row := range g.rows {
		b.WriteString(strings.Join(row, delimiter) + end)
	}
	return b.String()
}

func (g grid) csv() string { return g.join(",", "\n") }

func (g grid) value(row []string, j int) any {
	switch cell := row[j]; {
	case cell == "":
		return nil
	case g.types[j] == 'n':
		return must(strconv.ParseFloat(cell, 64))
	case g.types[j] == 'b':
		return cell == "1"
	case g.types[j] == 't':
		return must(time.Parse(time.DateTime, cell))
	default:
		return cell
	}
}

func (g grid) records() (records []map[string]any) {
	for _, row := range g.rows[1:] {
		record := map[string]any{}
		for j, name := range g.rows[0] {
			if v := g.value(row, j); v != nil {
				record[name] = v
			}
		}
		records = append(records, record)
	}
	return records
}

func (g grid) jsonl() string {
	var b strings.Builder
	for _, record := range g.records() {
		must(0, json.NewEncoder(&b).Encode(record))
	}
	return b.String()
}

func (g grid) xlsx() string {
	book := excelize.NewFile()
	must(0, book.SetSheetRow("Sheet1", "A1", &g.rows[0]))
	for i, row := range g.rows[1:] {
		for j := range row {
			must(0, book.SetCellValue("Sheet1", must(excelize.CoordinatesToCellName(j+1, i+2)), g.value(row, j)))
		}
	}
	return must(book.WriteToBuffer()).String()
}

func (g grid) parquet() string {
	group := parquet.Group{}
	for j, name := range g.rows[0] {
		group[name] = parquet.Optional(map[byte]parquet.Node{
			'i': parquet.String(), 's': parquet.String(), 't': parquet.Timestamp(parquet.Millisecond),
			'n': parquet.Leaf(parquet.DoubleType), 'b': parquet.Leaf(parquet.BooleanType),
		}[g.types[j]])
	}
	var b bytes.Buffer
	schema := parquet.NewSchema("t", group)
	w := parquet.NewWriter(&b, schema)
	for _, record := range g.records() {
		var row parquet.Row
		for i, path := range schema.Columns() {
			v, defined := record[path[0]], 1
			if at, ok := v.(time.Time); ok {
				v = at.UnixMilli()
			} else if v == nil {
				defined = 0
			}
			row = append(row, parquet.ValueOf(v).Level(0, defined, i))
		}
		must(w.WriteRows([]parquet.Row{row}))
	}
	must(0, w.Close())
	return b.String()
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return b.String()
}

func swap(pairs ...string) func(string) string {
	return func(cell string) string {
		if i := slices.Index(pairs, cell); i >= 0 && i%2 == 0 {
			return pairs[i+1]
		}
		return cell
	}
}

func layoutOf(layout string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(layout) }
}

func (g grid) forms() map[string]string {
	comma := func(s string) string { return strings.ReplaceAll(s, ".", ",") }
	serial := func(t time.Time) string { return fmt.Sprint(25569 + float64(t.Unix())/86400) }
	return map[string]string{
		"clean.csv":         g.csv(),
		"tabs.tsv":          g.join("\t", "\n"),
		"tabs.txt":          g.join("\t", "\n"),
		"gzip.csv.gz":       gzipped(g.csv()),
		"book.xlsx":         g.xlsx(),
		"lines.jsonl":       g.jsonl(),
		"lines.jsonl.gz":    gzipped(g.jsonl()),
		"table.parquet":     g.parquet(),
		"decimal-comma.csv": g.respell("n", comma).join(";", "\n"),
		"bom.csv":           "\ufeff" + g.csv(),
		"utf-16.txt":        must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(g.join("\t", "\r\n"))),
		"crlf.csv":          g.join(",", "\r\n"),
		"sep-line.csv":      "sep=;\r\n" + g.join(";", "\r\n"),
		"title.csv":         "Marks; \"term 1\nStudent:,all\n\n" + g.csv(),
		"empty-rows.csv":    g.join(",", "\n\n,,,\n  \n"),
		"empty-columns.csv": g.join(",", ",,\n"),
		"index.csv":         "," + strings.TrimSuffix(g.join(",", "\n0,"), "0,"),
		"header.csv":        g.respell("h", func(s string) string { return " " + strings.ToUpper(strings.ReplaceAll(s, "_", " ")) + " " }).csv(),
		"quoted.tsv":        g.respell("sn", func(s string) string { return `"` + s + `"` }).join("\t", "\n"),
		"padded.csv":        g.respell("s", func(s string) string { return `"` + s + `"` }).join(", ", "\n"),
		"floats.csv":        g.respell("inb", swap("7", "7.0", "3", "3.0", "1", "1.0", "0", "0.0")).csv(),
		"true.csv":          g.respell("b", swap("1", "TRUE", "0", "FALSE")).csv(),
		"yes.csv":           g.respell("b", swap("1", "yes", "0", "No")).csv(),
		"na.csv":            g.respell("nb", swap("", "NA")).csv(),
		"null.csv":          g.respell("nb", swap("", "NULL")).csv(),
		"iso.csv":           g.times(func(t time.Time) string { return t.In(time.FixedZone("", -5*3600)).Format(time.RFC3339) }),
		"epoch.csv":         g.times(func(t time.Time) string { return fmt.Sprint(t.Unix()) }),
		"epoch-ms.csv":      g.times(func(t time.Time) string { return fmt.Sprint(t.UnixMilli()) }),
		"serial.csv":        g.times(serial),
		"day-first.csv":     g.times(layoutOf("02.01.2006 15:04:05")),
		"month-first.csv":   g.times(layoutOf("1/2/2006 3:04:05 PM")),
		"month-name.csv":    g.times(layoutOf("2 Jan 2006 15:04:05")),
	}
}

func TestEveryFormGivesTheSameResult(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.FixedZone("far", 13*3600)
	for name, kind := range kinds {
		for form, content := range kind.forms() {
			t.Run(name+"/"+form, func(t *testing.T) {
				got, s, err := kind.read(Data{}, write(t, form, content))
				if err != nil {
					t.Fatal(err)
				}
				equal(t, kind.want, got)
				equal(t, [2]int{3, 3}, [2]int{s.Read, s.Used + s.Dropped})
			})
		}
	}
}

func TestQuotesAndLineBreaksLoseNoRow(t *testing.T) {
	for name, kind := range kinds {
		for _, c := range []struct{ cell, delimiter, want string }{
			{`"life and liberty`, "\t", `"life and liberty`},
			{`"a ""b"" c"`, "\t", `a "b" c`},
			{"\"two\r\nlines\"", ",", "two\nlines"},
			{"\"two\nlines\"", "\t", "two\nlines"},
		} {
			got, s, err := kind.read(Data{}, write(t, "t.txt", kind.respell("s", swap("café", c.cell)).join(c.delimiter, "\r\n")))
			want := strings.Replace(string(must(json.Marshal(kind.want))), `"café"`, strconv.Quote(c.want), 1)
			if err != nil || s.Read != 3 || string(must(json.Marshal(got))) != want {
				t.Errorf("%s with %q: got %v in %d rows, %v", name, c.cell, got, s.Read, err)
			}
		}
	}
}

// Each message names a setting, and that setting, as YAML, then reads the file.
func TestAmbiguityNamesItsSetting(t *testing.T) {
	for name, kind := range kinds {
		cases := map[string]string{
			"data.encoding: windows-1252": must(charmap.Windows1252.NewEncoder().String(kind.csv())),
			"data.quotes: none":           kind.respell("s", swap("café", `"a`, "None", `b"`)).join("\t", "\n"),
			"data.decimal: comma":         kind.respell("n", swap("12.5", "3", "42.5", "3", "2.5", "3")).respell("n", swap("3", `"1,234"`)).csv(),
		}
		if strings.Contains(kind.types, "t") {
			cases["data.dates: day-first"] = kind.times(func(time.Time) string { return "02/11/2015" })
		}
		for setting, content := range cases {
			path := write(t, "t.csv", content)
			_, _, err := kind.read(Data{}, path)
			refused(t, err, setting)
			refused(t, err, path[0]+":2:")
			var e struct{ Data Data }
			must(0, must(settings.Parse("e.yaml", nil, []string{strings.Replace(setting, ": ", "=", 1)})).Decode(&e))
			got, s, err := kind.read(e.Data, path)
			if err != nil || s.Read != 3 {
				t.Errorf("%s with %s: %d rows, %v", name, setting, s.Read, err)
			}
			if e.Data.Encoding != "" {
				equal(t, kind.want, got)
			}
		}
	}
}

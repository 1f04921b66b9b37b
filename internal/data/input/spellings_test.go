package input

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/settings"
)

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
		func(d Data, paths []string) (any, Summary, error) {
			d.Log = paths
			return histories(d)
		},
		[]history.History{
			{Student: "007", Interactions: []history.Interaction{
				{Time: early, Exercise: "q2"},
				{Time: late, Exercise: "café", Correct: new(1.0), Elapsed: new(12500 * time.Millisecond)},
			}},
			{Student: "7", Interactions: []history.Interaction{
				{Time: early, Exercise: "None", Correct: new(0.0), Elapsed: new(3 * time.Second)},
			}},
		},
	},
	"scores": {
		grid{"itsn", [][]string{
			{"student", "taken_at", "fold", "score"},
			{"007", "2015-11-22 09:00:00", "café", "42.5"},
			{"7", "2015-11-02 19:49:38", "None", "3"},
			{"8", "2015-11-02 19:49:38", "b", ""},
		}},
		func(d Data, paths []string) (any, Summary, error) {
			d.Scores = paths
			return scoresOf(d)
		},
		[]history.Score{
			{Student: "007", Value: 42.5, TakenAt: late, Fold: "café"},
			{Student: "7", Value: 3, TakenAt: early, Fold: "None"},
		},
	},
	"answers": {
		grid{"iisnn", [][]string{
			{"id", "item", "text", "score", "second_score"},
			{"007", "1", "café", "2.5", ""},
			{"7", "1", "None", "3", "3"},
			{"8", "2", "NA", "0", "1"},
		}},
		func(d Data, paths []string) (any, Summary, error) { return ReadAnswers(context.Background(), d, paths) },
		[]Answer{
			{ID: "007", Item: "1", Text: "café", Score: "2.5"},
			{ID: "7", Item: "1", Text: "None", Score: "3", SecondScore: "3"},
			{ID: "8", Item: "2", Text: "NA", Score: "0", SecondScore: "1"},
		},
	},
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

// spellings gives the table as programs and people save it, by the name of a file.
func (g grid) spellings() map[string]string {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	shouted := func(s string) string { return " " + strings.ToUpper(strings.ReplaceAll(s, "_", " ")) + " " }
	eastern := func(t time.Time) string { return t.In(time.FixedZone("", -5*3600)).Format(time.RFC3339) }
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
		"utf-16.txt":        must(utf16.String(g.join("\t", "\r\n"))),
		"crlf.csv":          g.join(",", "\r\n"),
		"sep-line.csv":      "sep=;\r\n" + g.join(";", "\r\n"),
		"title.csv":         "Marks; \"term 1\nStudent:,all\n\n" + g.csv(),
		"empty-rows.csv":    g.join(",", "\n\n,,,\n  \n"),
		"empty-columns.csv": g.join(",", ",,\n"),
		"index.csv":         "," + strings.TrimSuffix(g.join(",", "\n0,"), "0,"),
		"header.csv":        g.respell("h", shouted).csv(),
		"quoted.tsv":        g.respell("sn", func(s string) string { return `"` + s + `"` }).join("\t", "\n"),
		"padded.csv":        g.respell("s", func(s string) string { return `"` + s + `"` }).join(", ", "\n"),
		"floats.csv":        g.respell("inb", swap("7", "7.0", "3", "3.0", "1", "1.0", "0", "0.0")).csv(),
		"true.csv":          g.respell("b", swap("1", "TRUE", "0", "FALSE")).csv(),
		"yes.csv":           g.respell("b", swap("1", "yes", "0", "No")).csv(),
		"na.csv":            g.respell("nb", swap("", "NA")).csv(),
		"null.csv":          g.respell("nb", swap("", "NULL")).csv(),
		"iso.csv":           g.times(eastern),
		"epoch.csv":         g.times(func(t time.Time) string { return fmt.Sprint(t.Unix()) }),
		"epoch-ms.csv":      g.times(func(t time.Time) string { return fmt.Sprint(t.UnixMilli()) }),
		"serial.csv":        g.times(serial),
		"day-first.csv":     g.times(layoutOf("02.01.2006 15:04:05")),
		"month-first.csv":   g.times(layoutOf("1/2/2006 3:04:05 PM")),
		"month-name.csv":    g.times(layoutOf("2 Jan 2006 15:04:05")),
	}
}

func TestEverySpellingGivesTheSameResult(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.FixedZone("far", 13*3600)
	for name, kind := range kinds {
		for form, content := range kind.spellings() {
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
			content := kind.respell("s", swap("café", c.cell)).join(c.delimiter, "\r\n")
			got, s, err := kind.read(Data{}, write(t, "t.txt", content))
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
		wholeNumbers := kind.respell("n", swap("12.5", "3", "42.5", "3", "2.5", "3"))
		cases := map[string]string{
			"data.encoding: windows-1252": must(charmap.Windows1252.NewEncoder().String(kind.csv())),
			"data.quotes: none":           kind.respell("s", swap("café", `"a`, "None", `b"`)).join("\t", "\n"),
			"data.decimal: comma":         wholeNumbers.respell("n", swap("3", `"1,234"`)).csv(),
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
			set := strings.Replace(setting, ": ", "=", 1)
			must(0, must(settings.Parse("e.yaml", nil, []string{set})).Decode(&e))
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

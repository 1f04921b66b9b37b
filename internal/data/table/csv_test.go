package table

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestQuotes(t *testing.T) {
	const head = "id\ttext\tscore\n"
	for name, c := range map[string]struct {
		content, setting string
		want             []string
		err              string
	}{
		"excel": {
			content: head + "1\t\"a \"\"b\"\"\nc\"\t1\n",
			want:    []string{"a \"b\"\nc"},
		},
		"never closed": {
			content: head + "1\t\"life and liberty\t1\n2\tb\t0\n",
			want:    []string{`"life and liberty`, "b"},
		},
		"closed mid-cell": {
			content: head + "1\t\"x\"\t1\n2\t\"a\" is b\t0\n",
			want:    []string{`"x"`, `"a" is b`},
		},
		"inside a cell": {
			content: head + "1\t5\" of rain\t1\n",
			want:    []string{`5" of rain`},
		},
		"closed rows later": {
			content: head + "1\t\"life\t1\n2\tb\t0\n3\tliberty\"\t1\n",
			err:     "t.csv:2: a quote opens here and closes on line 4",
		},
		"told they are rows": {
			content: head + "1\t\"life\t1\n3\tliberty\"\t1\n",
			setting: "none",
			want:    []string{`"life`, `liberty"`},
		},
		"told it is a cell": {
			content: head + "1\t\"life\t1\n3\tliberty\"\t1\n",
			setting: "excel",
			want:    []string{"life\t1\n3\tliberty"},
		},
		"both kinds": {
			content: head + "1\t\"a \"\"b\"\"\"\t1\n2\t\"life\t0\n",
			err:     "t.csv:3: column 2 begins with a quote and never closes",
		},
		"commas": {
			content: "id,text\n1,\"life\n2,b\n",
			err:     "data.quotes: none",
		},
		"commas, many rows": {
			content: "id,text\n1,\"life\n" + strings.Repeat("2,b\n", 20) + "3,c\"\n",
			err:     "looks like a row",
		},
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

func TestRandomDialects(t *testing.T) {
	pieces := []string{"a", "b c", ",", ";", "\t", "|", `"`, `""`, "\n", "é", "漢", "NA", "007", "'", `\`, "="}
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[rng.IntN(len(from))] }
		delimiter := pick(",", ";", "\t", "|")
		end := pick("\n", "\r\n", "\r")
		quoting := pick("needed", "all", "none")
		trailing := pick("", delimiter)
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
			return rowsOf(NewFile(context.Background(), "t.txt", iotest.OneByteReader(strings.NewReader(text))), o)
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

func FuzzCSV(f *testing.F) {
	seeds := []string{
		"id,text\n1,\"a\"\"\nb\"\n",
		"sep=;\r\nTitle\r\nid;text;\r\n1;2,5;",
		"id\ttext\n1\t\"a\n2\tb\n",
		"\xff\xfei\x00d\x00",
	}
	fuzzFormat(f, "t.csv", seeds...)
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
		r := must(
			NewFile(context.Background(), "t.csv", strings.NewReader("id,item,text\n1,q,a\n"+ending)).Table(idText),
		)
		var got []string
		for r.Next() {
			got = append(got, r.NotData())
		}
		if want == nil {
			refused(t, r.Err(), "the row has only")
			continue
		}
		check(t, r.Err())
		if !slices.Equal(want, got) {
			t.Errorf("%q: got %q", ending, got)
		}
	}
}

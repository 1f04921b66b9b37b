package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// parseColumn reads the first column of a table whose rows are "x" or "x|y", and joins the results.
func parseColumn(delimiter string, o Options, read func(*Reader) (any, error), rows ...string) string {
	content := "x" + delimiter + "y\n"
	for _, row := range rows {
		first, second, _ := strings.Cut(row, "|")
		content += `"` + first + `"` + delimiter + `"` + cmp.Or(second, "z") + "\"\n"
	}
	r := must(NewFile(context.Background(), "t.csv", strings.NewReader(content)).Table(o))
	var out []string
	for r.Next() {
		v, err := read(r)
		if err != nil {
			return err.Error()
		}
		out = append(out, fmt.Sprint(v))
	}
	return strings.Join(out, " ")
}

func number(r *Reader) (any, error) { return r.Number(0) }

// expect compares what parseColumn gave. If that is an error, want may be any phrase of it.
func expect(t *testing.T, input any, got, want string) {
	t.Helper()
	isError := strings.HasPrefix(got, "t.csv:")
	isPhrase := strings.ContainsAny(want, ": ")
	if isError && isPhrase && strings.Contains(got, want) {
		return
	}
	if got != want {
		t.Errorf("%q: got %q, want %q", input, got, want)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		delimiter, decimal string
		rows               []string
		want               string
	}{
		{
			",",
			"",
			[]string{"3.0", "-.5", "+1e3", "1.234", "1,234.5", "1,234,567", "NA", "NULL", ""},
			"3 -0.5 1000 1.234 1234.5 1.234567e+06 NaN NaN NaN",
		},
		{";", "", []string{"3,0", "1.234,5", "1\u00a0234,5", "−0,125", "1,5E-1"}, "3 1234.5 1234.5 -0.125 0.15"},
		{";", "", []string{"1,234", "7", "2,5"}, "1.234 7 2.5"},
		{";", "", []string{"1.234", "2,5"}, "1234 2.5"},
		{";", "", []string{"1.234", "2.5"}, "1.234 2.5"},
		{";", "", []string{"1,234", "7|0,5"}, "1.234 7"},
		{";", "", []string{"1.234|0.5"}, "1.234"},
		{"\t", "", []string{"1.234"}, "1.234"},
		{"\t", "", []string{"1.234|0,5"}, "set data.decimal"},
		{";", "", []string{"1.234"}, "set data.decimal"},
		{",", "", []string{"1,234"}, `t.csv:2: x "1,234" may be 1234 or 1.234; set data.decimal`},
		{",", "point", []string{"1,234"}, "1234"},
		{",", "comma", []string{"1,234", "1.234"}, "1.234 1234"},
		{",", "comma", []string{"0.5"}, "doesn't fit data.decimal: comma"},
	} {
		expect(t, c.rows, parseColumn(c.delimiter, Options{Decimal: c.decimal}, number, c.rows...), c.want)
	}
	for _, bad := range []string{
		"absent", "inf", "1e999", "0x10", "1_000", "1,2,3", "12 34", "-", ".", "e5", "%", "#DIV/0!",
	} {
		expect(t, bad, parseColumn(",", Options{}, number, bad), "is not a number")
	}
}

func TestNamesAndCredit(t *testing.T) {
	id := func(r *Reader) (any, error) { return r.ID(0) }
	label := func(r *Reader) (any, error) { return r.Label(0) }
	credit := func(r *Reader) (any, error) { return r.Credit(0) }
	seconds := func(r *Reader) (any, error) {
		seconds, _, err := r.Seconds(0, time.Millisecond)
		return seconds, err
	}
	for _, c := range []struct {
		read     func(*Reader) (any, error)
		in, want string
	}{
		{id, "007 7.0 007.0 7,0 1.10 1.00 v1.0 NA 1e5 e\u0301", "007 7 007 7 1.10 1.00 v1.0 NA 1e5 é"},
		{id, "1.23457E+11", "a spreadsheet has rounded"},
		{label, "3.0 3,0 2,50 -0 None NA correct", "3 3 2.5 0 None  correct"},
		{label, "#REF!", "a spreadsheet's error"},
		{credit, "TRUE yes 1.0 False no 0 0,25 50% NULL", "1 1 1 0 0 0 0.25 0.5 NaN"},
		{credit, "2", "is not from 0 to 1"},
		{seconds, "1500 0:01:05.5 NA", "1.5 65.5 NaN"},
		{seconds, "01:05 PT45S PT1H2M3.5S P1DT1S 1m30s", "65 45 3723.5 86401 90"},
		{seconds, "P1M", "is not a length of time"},
		{seconds, "1:75", "is not a length of time"},
		{number, "39% 7,5% N/A", "39 7.5 NaN"},
		{number, "39% 0,5", "both percentages and fractions"},
	} {
		expect(t, c.in, parseColumn(";", Options{}, c.read, strings.Fields(c.in)...), c.want)
	}
}

func TestRandomNumbersAndTimes(t *testing.T) {
	layouts := []string{
		time.RFC3339,
		time.DateTime,
		time.RFC1123Z,
		"2/1/2006 15:04:05",
		"1/2/06 3:04:05 PM",
		"Jan 2, 2006 15:04:05",
		"02.01.2006 15:04:05",
	}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		layout := layouts[rng.IntN(len(layouts))]
		mark := []string{".", ","}[rng.IntN(2)]
		var times, wantTimes, numbers, wantNumbers []string
		for i := range 20 {
			at := time.Unix(1e9+rng.Int64N(1e9), 0).UTC()
			x := math.Round(rng.NormFloat64()*1e5) / 1000
			if i == 19 { // the last row settles both
				at = time.Date(2020, 1, 31, 0, 0, 0, 0, time.UTC)
				x = 0.5
			}
			times = append(times, at.Format(layout))
			wantTimes = append(wantTimes, at.Format(time.RFC3339))
			numbers = append(numbers, strings.Replace(fmt.Sprintf("%.3f", x), ".", mark, 1))
			wantNumbers = append(wantNumbers, fmt.Sprint(x))
		}
		expect(t, times, parseColumn(";", Options{}, moment, times...), strings.Join(wantTimes, " "))
		expect(t, numbers, parseColumn(";", Options{}, number, numbers...), strings.Join(wantNumbers, " "))
	}
}

func cellReader(text string) *Reader {
	return &Reader{
		Name:      "t",
		Header:    []string{"x"},
		Delimiter: ';',
		dialect:   must(Options{}.parse()),
		columns:   make([]column, 1),
		row:       row{cells: []string{text}},
		end:       errEndOfLookAhead,
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1.234,5", "-1e3", "1 234", "50%", "1:02:03", "7.0", "0/0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if x, err := cellReader(text).Credit(0); err == nil && (x < 0 || x > 1) {
			t.Errorf("credit %v", x)
		}
		if id, err := cellReader(text).ID(0); err == nil && id == "" && strings.TrimSpace(text) != "" {
			t.Error("the id was lost")
		}
		x, err := cellReader(text).Number(0)
		if err != nil || math.IsNaN(x) {
			return
		}
		again := cellReader(must(cellReader(text).Label(0)))
		again.Decimal = "point"
		if y, err := again.Number(0); err != nil || x != y || math.IsInf(x, 0) {
			t.Errorf("%v came back as %v, %v", x, y, err)
		}
	})
}

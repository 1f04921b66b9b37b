package table

import (
	"cmp"
	"encoding/csv"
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
	r := must(NewFile("t.csv", strings.NewReader(content)).Table(o))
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

func moment(r *Reader) (any, error) {
	t, err := r.Time(0, 0)
	return t.Format("2006-01-02T15:04:05.999999999Z07"), err
}

func expect(t *testing.T, input any, got, want string) {
	t.Helper()
	if isError := strings.HasPrefix(got, "t.csv:"); got != want && (!isError || !strings.Contains(got, want) || !strings.ContainsAny(want, ": ")) {
		t.Errorf("%q: got %q, want %q", input, got, want)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		delimiter, decimal string
		rows               []string
		want               string
	}{
		{",", "", []string{"3.0", "-.5", "+1e3", "1.234", "1,234.5", "1,234,567", "NA", "NULL", ""}, "3 -0.5 1000 1.234 1234.5 1.234567e+06 NaN NaN NaN"},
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

func TestTimes(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = must(time.LoadLocation("America/New_York"))
	for _, spelling := range []string{
		"2015-11-22 19:49:38", "2015-11-22T19:49:38.000Z", "2015-11-23T01:19:38+05:30", "2015-11-22 16:19:38 -0330",
		"2015-11-22 20:49:38+01", "2015-11-22 19:49:38 UTC", "20151122T194938Z", "20151122194938", "2015/11/22 19:49:38",
		"1448221778", "1448221778.0", "1448221778000", "1.448221778E+12", "1448221778000000", "1448221778000000000",
		"42330.826134", "42330,8261342593", "22/11/2015 19:49:38", "22.11.2015, 19:49:38", "11/22/15 7:49:38 PM",
		"22 Nov 2015 19:49:38", "22-Nov-15 19:49:38", "November 22nd, 2015 at 7:49:38\u202fpm", "Sun, 22 Nov 2015 19:49:38 GMT",
		"2015年11月22日 19:49:38", "2015-11-22 14:49:38 EST", "2015/11/22 2:49:38 PM EST",
		"2015-11-22 20:49:38 Europe/Berlin",
		"Sun Nov 22 2015 14:49:38 GMT-0500 (Eastern Standard Time)", "22NOV2015:19:49:38",
		"Sun Nov 22 20:49:38 CET 2015",
		"2015-11-22T20:49:38+01:00[Europe/Paris]", "2015-11-22 19:49:38:000", "22/11/15, 19:49:38",
	} {
		expect(t, spelling, parseColumn(",", Options{}, moment, spelling), "2015-11-22T19:49:38Z")
	}
	for _, c := range []struct {
		o    Options
		rows []string
		want string
	}{
		{Options{}, []string{"02/11/2015", "22/11/2015"}, "2015-11-02T00:00:00Z 2015-11-22T00:00:00Z"},
		{Options{}, []string{"3/3/2015", "02/11/2015 12:05 AM", "11/22/2015"}, "2015-03-03T00:00:00Z 2015-02-11T00:05:00Z 2015-11-22T00:00:00Z"},
		{Options{}, []string{"02/11/2015", "03/11/2015"}, `t.csv:2: x "02/11/2015" may have the day or the month first; set data.dates`},
		{Options{}, []string{"22/11/2015", "11/22/2015"}, "is month-first, but line 2 is day-first"},
		{Options{Dates: "month-first"}, []string{"02/11/2015"}, "2015-02-11T00:00:00Z"},
		{Options{Dates: "month-first"}, []string{"22/11/2015"}, "doesn't fit data.dates"},
		{Options{TimeZone: "Europe/Berlin"}, []string{"2015-07-01 12:00", "2015-07-01 12:00Z", "42186.5"}, "2015-07-01T10:00:00Z 2015-07-01T12:00:00Z 2015-07-01T10:00:00Z"},
		{Options{}, []string{"2015-02-29"}, "not a real date"},
		{Options{}, []string{"2015-02-01 10:00 CST"}, "set data.time_zone"},
		{Options{TimeZone: "America/Chicago"}, []string{"2015-02-01 10:00 CST"}, "2015-02-01T16:00:00Z"},
		{Options{TimeZone: "Asia/Shanghai"}, []string{"2015-02-01 10:00:00 CST"}, "2015-02-01T02:00:00Z"},
		{Options{}, []string{"02.11.2015"}, "2015-11-02T00:00:00Z"},
		{Options{}, []string{"10:00:00"}, "a time of day with no date"},
		{Options{}, []string{"17"}, "give its unit"},
	} {
		expect(t, c.rows, parseColumn(",", c.o, moment, c.rows...), c.want)
	}
	days := func(r *Reader) (any, error) {
		t, err := r.Time(0, 24*time.Hour)
		return t.Unix(), err
	}
	expect(t, "days", parseColumn(",", Options{}, days, "0", "-0.5", "2"), "0 -43200 172800")
}

func TestRandomNumbersAndTimes(t *testing.T) {
	layouts := []string{time.RFC3339, time.DateTime, time.RFC1123Z, "2/1/2006 15:04:05", "1/2/06 3:04:05 PM", "Jan 2, 2006 15:04:05", "02.01.2006 15:04:05"}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		layout, mark := layouts[rng.IntN(len(layouts))], []string{".", ","}[rng.IntN(2)]
		var times, wantTimes, numbers, wantNumbers []string
		for i := range 20 {
			at, x := time.Unix(1e9+rng.Int64N(1e9), 0).UTC(), math.Round(rng.NormFloat64()*1e5)/1000
			if i == 19 { // the last row settles both
				at, x = time.Date(2020, 1, 31, 0, 0, 0, 0, time.UTC), 0.5
			}
			times, wantTimes = append(times, at.Format(layout)), append(wantTimes, at.Format(time.RFC3339))
			numbers, wantNumbers = append(numbers, strings.Replace(fmt.Sprintf("%.3f", x), ".", mark, 1)), append(wantNumbers, fmt.Sprint(x))
		}
		expect(t, times, parseColumn(";", Options{}, moment, times...), strings.Join(wantTimes, " "))
		expect(t, numbers, parseColumn(";", Options{}, number, numbers...), strings.Join(wantNumbers, " "))
	}
}

func TestWriter(t *testing.T) {
	var b strings.Builder
	w := NewWriter(&b)
	check(t, w.Write("=1+1", " @SUM(A1)", "-2+3", "\tx", "+", "-1", "a;b", "say \"hi\"\n", ""))
	check(t, w.Write(-3, -0.5, math.NaN(), true, time.Time{}, time.Date(2024, 1, 2, 3, 0, 0, 0, time.FixedZone("", 3600)), 1e6, 1e-9))
	check(t, w.Write(""))
	refused(t, w.Write("a", struct{}{}), "column 2")
	check(t, w.Flush())
	equal(t, "'=1+1,' @SUM(A1),'-2+3,\"'\tx\",'+,-1,\"a;b\",\"say \"\"hi\"\"\n\",\n-3,-0.5,,true,,2024-01-02T02:00:00Z,1000000,1e-09\n\"\"\n", b.String())
}

func FuzzWriter(f *testing.F) {
	f.Add("=cmd|' /C calc'!A0")
	f.Add("a,\"b\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		var b strings.Builder
		w := NewWriter(&b)
		check(t, w.Write(text, 1))
		check(t, w.Flush())
		got := must(csv.NewReader(strings.NewReader(b.String())).Read())[0]
		if want := strings.ReplaceAll(text, "\r\n", "\n"); got != want && got != "'"+want {
			t.Errorf("%q came back as %q", text, got)
		}
		if cell := strings.TrimSpace(got); cell != "" && strings.ContainsAny(cell[:1], "=+-@") && !negative.MatchString(got) {
			t.Errorf("%q is a formula", got)
		}
	})
}

func cellReader(text string) *Reader {
	return &Reader{
		Name: "t", Header: []string{"x"}, Delimiter: ';', dialect: must(Options{}.parse()),
		columns: make([]column, 1), row: row{cells: []string{text}}, end: errWindow,
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1.234,5", "-1e3", "1 234", "50%", "1:02:03", "7.0"} {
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

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2015-11-22T19:49:38.5Z", "22 Nov 15 7:49 pm +01:00", "42330.8", "1.4e12", "13/1/2020"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if fast := (stamp{}); parseISO(text, &fast) {
			if plain, ok := parseStamp(text); !ok || plain != fast {
				t.Errorf("the fast way gives %v and the plain way %v", fast, plain)
			}
		}
		at, err := cellReader(text).Time(0, 0)
		if err != nil || at.Year() < 2 || at.Year() > 9999 {
			return
		}
		if again, err := cellReader(at.Format(time.RFC3339Nano)).Time(0, 0); err != nil || !again.Equal(at) {
			t.Errorf("%v came back as %v, %v", at, again, err)
		}
	})
}

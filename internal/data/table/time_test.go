package table

import (
	"math"
	"testing"
	"time"
)

func moment(r *Reader) (any, error) {
	t, err := r.Time(0, 0)
	return t.Format("2006-01-02T15:04:05.999999999Z07"), err
}

func TestTimes(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = must(time.LoadLocation("America/New_York"))
	for _, spelling := range []string{
		"2015-11-22 19:49:38",
		"2015-11-22T19:49:38.000Z",
		"2015-11-23T01:19:38+05:30",
		"2015-11-22 16:19:38 -0330",
		"2015-11-22 20:49:38+01",
		"2015-11-22 19:49:38 UTC",
		"20151122T194938Z",
		"20151122194938",
		"2015/11/22 19:49:38",
		"1448221778",
		"1448221778.0",
		"1448221778000",
		"1.448221778E+12",
		"1448221778000000",
		"1448221778000000000",
		"42330.826134",
		"42330,8261342593",
		"22/11/2015 19:49:38",
		"22.11.2015, 19:49:38",
		"11/22/15 7:49:38 PM",
		"22 Nov 2015 19:49:38",
		"22-Nov-15 19:49:38",
		"November 22nd, 2015 at 7:49:38\u202fpm",
		"Sun, 22 Nov 2015 19:49:38 GMT",
		"2015年11月22日 19:49:38",
		"2015-11-22 14:49:38 EST",
		"2015/11/22 2:49:38 PM EST",
		"2015-11-22 20:49:38 Europe/Berlin",
		"Sun Nov 22 2015 14:49:38 GMT-0500 (Eastern Standard Time)",
		"22NOV2015:19:49:38",
		"Sun Nov 22 20:49:38 CET 2015",
		"2015-11-22T20:49:38+01:00[Europe/Paris]",
		"2015-11-22 19:49:38:000",
		"22/11/15, 19:49:38",
	} {
		expect(t, spelling, parseColumn(",", Options{}, moment, spelling), "2015-11-22T19:49:38Z")
	}
	for _, c := range []struct {
		o    Options
		rows []string
		want string
	}{
		{Options{}, []string{"02/11/2015", "22/11/2015"}, "2015-11-02T00:00:00Z 2015-11-22T00:00:00Z"},
		{
			Options{},
			[]string{"3/3/2015", "02/11/2015 12:05 AM", "11/22/2015"},
			"2015-03-03T00:00:00Z 2015-02-11T00:05:00Z 2015-11-22T00:00:00Z",
		},
		{
			Options{},
			[]string{"02/11/2015", "03/11/2015"},
			`t.csv:2: x "02/11/2015" may have the day or the month first; set data.dates`,
		},
		{Options{}, []string{"22/11/2015", "11/22/2015"}, "is month-first, but line 2 is day-first"},
		{Options{Dates: "month-first"}, []string{"02/11/2015"}, "2015-02-11T00:00:00Z"},
		{Options{Dates: "month-first"}, []string{"22/11/2015"}, "doesn't fit data.dates"},
		{
			Options{TimeZone: "Europe/Berlin"},
			[]string{"2015-07-01 12:00", "2015-07-01 12:00Z", "42186.5"},
			"2015-07-01T10:00:00Z 2015-07-01T12:00:00Z 2015-07-01T10:00:00Z",
		},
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

func FuzzTime(f *testing.F) {
	seeds := []string{"2015-11-22T19:49:38.5Z", "22 Nov 15 7:49 pm +01:00", "42330.8", "1.4e12", "13/1/2020"}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var fast timestamp
		parsed := parseISO(text, &fast)
		if parsed {
			if plain, ok := parseTimestamp(text); !ok || plain != fast {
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

// The quick ways through a cell agree with the general ones, and a length of time survives being written out.
func FuzzDurationsAndZones(f *testing.F) {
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
			if general, ok := parseTimestamp(text); !ok || general != quick {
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

package table

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"
	"time"
)

func TestWriter(t *testing.T) {
	var b strings.Builder
	w := NewWriter(&b)
	check(t, w.Write("=1+1", " @SUM(A1)", "-2+3", "\tx", "+", "-1", "a;b", "say \"hi\"\n", ""))
	zoned := time.Date(2024, 1, 2, 3, 0, 0, 0, time.FixedZone("", 3600))
	check(t, w.Write(-3, -0.5, math.NaN(), true, time.Time{}, zoned, 1e6, 1e-9))
	check(t, w.Write(""))
	refused(t, w.Write("a", struct{}{}), "column 2")
	check(t, w.Flush())
	const want = "'=1+1,' @SUM(A1),'-2+3,\"'\tx\",'+,-1,\"a;b\",\"say \"\"hi\"\"\n\",\n" +
		"-3,-0.5,,true,,2024-01-02T02:00:00Z,1000000,1e-09\n" +
		"\"\"\n"
	equal(t, want, b.String())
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
		cell := strings.TrimSpace(got)
		if cell != "" && strings.ContainsAny(cell[:1], "=+-@") && !negative.MatchString(got) {
			t.Errorf("%q is a formula", got)
		}
	})
}

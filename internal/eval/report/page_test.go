package report

import (
	"math"
	"slices"
	"strings"
	"testing"
)

var nan = math.NaN()

func html(t *testing.T, page Page) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, page); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// section returns what a section renders as, without the page around it.
func section(t *testing.T, s Section) string {
	t.Helper()
	_, body, _ := strings.Cut(html(t, Page{Sections: []Section{s}}), "<section")
	return body
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(text, part)
		if !found {
			t.Fatalf("no %q in:\n%s", part, text)
		}
		text = rest
	}
}

func TestVerdictComesFirst(t *testing.T) {
	got := html(t, Page{
		Title:    "Quiz",
		Verdict:  Verdict{"Use the baseline", "The model ties it.", []string{"The test was small."}, Warn},
		Sections: []Section{{Heading: "Settings", Listings: []Listing{{Text: "a: 1\n  b: 2", Collapsed: true}}}},
	})
	wantInOrder(t, got, "<h1>Quiz", `class="verdict warn"`, "Use the baseline", "The model ties it.",
		"<li>The test was small.", "<h2>Settings", "<details><summary>Details", "a: 1\n  b: 2</pre></details>")
	for _, outside := range []string{"<script", "src=", "url(", "http:", "https:", "<link"} {
		if strings.Contains(got, outside) {
			t.Errorf("the page has %s", outside)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const s = `"><kbd a=b>&`
	one := []float64{1}
	got := html(t, Page{s, s, Verdict{s, s, []string{s}, s}, slices.Repeat([]Section{{
		Heading: s, Text: s,
		Lists:      []List{{s, []string{s}}},
		Tables:     []Table{{Title: s, Columns: []string{s}, Rows: [][]string{{s}}, Collapsed: true}},
		Confusions: []Confusion{{s, s, s, []string{s}, [][]int{{1}}}},
		Listings:   []Listing{{Title: s, Text: s}},
		Galleries:  []Gallery{{Title: s, Collapsed: true}},
		Plots: []Plot{
			Lines{Title: s, XLabel: s, YLabel: s, Series: []Series{{Name: s, X: one, Y: one}}},
			Scatter{s, s, s, one, one},
			Dots{s, s, []string{s}, []BarSeries{{s, one}}},
			Intervals{s, s, []Interval{{Name: s}}, new(0.0), s},
		},
	}}, 4)})
	if strings.Contains(got, "<kbd") || strings.Contains(got, "ZgotmplZ") {
		t.Errorf("text became markup, or was refused:\n%s", got)
	}
	wantInOrder(t, got, "<text", "&lt;kbd a=b&gt;&amp;</text>")
}

func TestTable(t *testing.T) {
	got := section(t, Section{Tables: []Table{{
		Columns: []string{"Method", "MAE", "Interval", "Answer"},
		Rows: [][]string{
			{"top1", "8.75", "-0.2 to +1e-3", strings.Repeat("word ", 9)},
			{"7", undefined, "[1, 2%]"},
		},
		Highlight: []int{1},
	}}})
	wantInOrder(t, got, `<tr><td data-label="Method">top1`, `class="n" data-label="MAE">8.75`,
		`class="n" data-label="Interval">-0.2`, `class="prose" data-label="Answer">word`,
		`<tr class="highlight"><td data-label="Method">7`, `data-label="Answer"></td></tr>`)
}

func TestNumber(t *testing.T) {
	for want, x := range map[string]float64{"0.79": 0.786, "-1.50": -1.5, "0.00": -0.001, undefined: nan} {
		if got := Number(x, 2); got != want {
			t.Errorf("%v gave %q, want %q", x, got, want)
		}
	}
}

func TestConfusionIsShadedByRow(t *testing.T) {
	confusion := Confusion{Labels: []string{"no", "yes"}, Counts: [][]int{{99, 1}}}
	wantInOrder(t, section(t, Section{Confusions: []Confusion{confusion}}),
		"Model", "Human",
		`"shade5 agree" title="99% of the row">99<`, `"shade1" title="1% of the row">1<`,
		`<th scope="row">yes`, `"shade0"`, `"shade0 agree"`)
}

package display

import (
	"strings"
	"testing"
)

func TestControlCharactersAreEscaped(t *testing.T) {
	const text = "é\x1b[2J\r\n\u009b\u202e"
	if got, want := Name(text), `é\x1b[2J\r\n\u009b\u202e`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Text(text), `é\x1b[2J\r`+"\n"+`\u009b\u202e`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesAreBrokenAtSpaces(t *testing.T) {
	wide := strings.Repeat("漢", 37)
	path := strings.Repeat("p", 90)
	for text, want := range map[string]string{
		"  " + wide + " abc\n": "  " + wide + " abc\n",
		"  " + wide + " abcd":  "  " + wide + "\n    abcd",
		"see " + path + " now": "see\n  " + path + "\n  now",
	} {
		if got := Wrap(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATableBreaksItsWidestColumn(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) }
	got := Table("  ", [][]string{{"name", "role", words(16)}, {"a", "unused"}})
	want := "  name  role    " + words(13) + "\n" + strings.Repeat(" ", 16) + words(3) + "\n  a     unused\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFiguresThatDoNotFitGoOnBelow(t *testing.T) {
	wide := strings.Repeat("w", 36)
	got := Figures([][]string{{"item", wide, wide, "last"}, {"q1", "1 to 2", "3", "4"}})
	want := "item  " + wide + "  " + wide + "\n" +
		"q1    1 to 2" + strings.Repeat(" ", 32) + "3\n" +
		"\n" +
		"item  last\n" +
		"q1    4\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

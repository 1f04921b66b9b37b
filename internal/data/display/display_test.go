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
	wide, path := strings.Repeat("漢", 37), strings.Repeat("p", 90)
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

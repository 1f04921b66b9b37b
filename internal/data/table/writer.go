package table

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Writer writes CSV in which no cell becomes a formula in a spreadsheet.
type Writer struct{ out *bufio.Writer }

// NewWriter returns a Writer that buffers its rows until Flush.
func NewWriter(w io.Writer) *Writer { return &Writer{bufio.NewWriter(w)} }

// Write adds a row. A cell is a string, int, int64, float32, float64, bool or time.Time;
// nil, a number that isn't finite and the zero time are empty. Text that would be taken
// for a formula gains a leading apostrophe, unless it is just a number.
func (w *Writer) Write(cells ...any) error {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		switch v := cell.(type) {
		case nil:
			texts[i] = ""
		case string:
			texts[i] = escape(v)
		case int, int64, bool:
			texts[i] = fmt.Sprint(v)
		case float32:
			texts[i] = formatFinite(float64(v), 32)
		case float64:
			texts[i] = formatFinite(v, 64)
		case time.Time:
			if !v.IsZero() {
				texts[i] = v.UTC().Format(time.RFC3339Nano)
			}
		default:
			return fmt.Errorf("table: can't write a %T in column %d", cell, i+1)
		}
	}
	if len(texts) == 1 && texts[0] == "" {
		texts[0] = `""` // an empty line would not count as a row
	}
	_, err := w.out.WriteString(strings.Join(texts, ",") + "\n")
	return err
}

// Flush writes the buffered rows.
func (w *Writer) Flush() error { return w.out.Flush() }

func formatFinite(f float64, bits int) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return ""
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strconv.FormatFloat(f, 'e', -1, bits)
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

var negative = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// mayBeFormula says whether a spreadsheet might compute a cell. Some look past spaces and unseen characters.
func mayBeFormula(text string) bool {
	if strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") {
		return true
	}
	unseen := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unseen))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func escape(text string) string {
	if mayBeFormula(text) && !negative.MatchString(text) {
		text = "'" + text
	}
	// Semicolons and tabs too, since some spreadsheets split on them.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

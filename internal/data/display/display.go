// Package display makes text fit a terminal, and keeps a file's control characters from acting on it.
package display

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Width is the number of columns that a line may fill.
const Width = 80

// Name writes every control character as Go does, such as \x1b. So the result is one line.
func Name(text string) string { return escape(text, "") }

// Text is Name that leaves tabs and line breaks.
func Text(text string) string { return escape(text, "\t\n") }

// escape spells out the characters that act on a terminal, but for those that are to be kept.
func escape(text, kept string) string {
	acts := func(r rune) bool {
		if strings.ContainsRune(kept, r) {
			return false
		}
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Wrap breaks each line that is too long at its spaces, and indents the rest of it by two more than its beginning.
// A word that is too long, such as a path, stays whole so that it can be copied.
func Wrap(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		words := strings.TrimLeft(content, " ")
		indent := strings.TrimSuffix(content, words)
		lines := split(words, Width-len(indent), Width-len(indent)-2)
		b.WriteString(indent + strings.Join(lines, "\n  "+indent))
		if ended {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// Paragraphs is Wrap with no indent, to any width.
func Paragraphs(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, split(line, width, width)...)
	}
	return strings.Join(lines, "\n")
}

// split breaks a line at spaces, into a first part of one width and others of another.
func split(line string, first, others int) []string {
	words := strings.Split(line, " ")
	lines := []string{words[0]}
	room := first - uniseg.StringWidth(words[0])
	for _, word := range words[1:] {
		width := uniseg.StringWidth(word)
		if width < room || word == "" {
			lines[len(lines)-1] += " " + word
			room -= 1 + width
			continue
		}
		lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], " ")
		lines = append(lines, word)
		room = others - width
	}
	return lines
}

package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/message"
)

var (
	errQuote      = errors.New("if quotes in this file are ordinary text, set data.quotes: none")
	errRowsInCell = errors.New("set data.quotes: none if they are rows, or data.quotes: excel if they are one cell")
)

// span is the lines that one quoted row covers.
type span struct {
	first int // the number of the first line
	count int // the lines that aren't empty
	bytes int
	// allRows is set if each line would be a whole row, were quotes ordinary text.
	allRows bool
}

func (p *span) add(s *csvSource, line string) {
	p.bytes += len(line)
	if line != "" {
		p.count++
		p.allRows = p.allRows && strings.Count(line, string(s.delimiter))+1 == s.width
	}
}

// checkSpan catches a bare quote that another bare quote happens to close, rows later.
// Commas are common in answers, so with them a short span may well be one cell.
func (s *csvSource) checkSpan(p span) error {
	if s.quotesSet || p.count < 2 || !p.allRows || s.width < 2 {
		return nil
	}
	doubt := message.New("%s:%d: a quote opens here and closes on line %d, but each of these lines looks like a row",
		message.Private(s.lines.file.Name), p.first, s.lines.number)
	if s.delimiter == '\t' || p.count >= 10 {
		return fmt.Errorf("%s; %w", doubt, errRowsInCell)
	}
	s.warn("%s; %v", doubt, errRowsInCell)
	return nil
}

// quoteError is about the cell that is being read, in a row that covers some lines.
func (s *csvSource) quoteError(lines span, format string, args ...any) error {
	return fmt.Errorf("%s:%d: column %d begins with a quote and %s; "+
		"put the cell in quotes and double those inside it, or, %w",
		s.lines.file.Name, lines.first, len(s.cells)+1, fmt.Sprintf(format, args...), errQuote)
}

// opensQuote says whether a cell of a tab-separated line begins with a quote.
func (s *csvSource) opensQuote(line string) bool {
	if strings.HasPrefix(line, `"`) || strings.Contains(line, "\t\"") {
		return true
	}
	return s.padded && strings.Contains(line, "\t \"")
}

// detectQuoting decides whether a tab-separated file is quoted as Excel does it or not at
// all, by reading ahead both ways. Where neither way fits, it chooses Excel's, whose
// error then names the line.
func (s *csvSource) detectQuoting() error {
	excelErr := s.try(excelQuotes, func([]string) {})
	s.quotes = excelQuotes
	if errors.Is(excelErr, errRowsInCell) {
		return excelErr
	}
	if excelErr == nil {
		return nil
	}
	doubled := false
	bareErr := s.try(noQuotes, func(cells []string) {
		if slices.ContainsFunc(cells, doublesQuotes) {
			doubled = true
		}
	})
	if bareErr == nil && !doubled {
		s.quotes = noQuotes
		s.warn("%s: quotes are read as ordinary text, because they don't pair up as Excel's do",
			message.Private(s.lines.file.Name))
	}
	return nil
}

// try reads ahead with one kind of quoting, and reports the first row that doesn't fit.
func (s *csvSource) try(quotes string, visit func([]string)) error {
	fork := *s
	fork.lines = s.lines.fork(maxLookAhead)
	fork.quotes = quotes
	fork.cells = nil
	for {
		row, err := fork.next()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, errEndOfLookAhead):
			return nil
		case err != nil:
			return err
		case len(row.cells) != s.width && !isBlank(row.cells):
			return errQuote
		}
		visit(row.cells)
		if s.streaming {
			return nil
		}
	}
}

// doublesQuotes says whether a cell can only have been quoted by a program.
func doublesQuotes(cell string) bool {
	if len(cell) < 4 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return false
	}
	inner := cell[1 : len(cell)-1]
	return strings.Contains(inner, `""`) && !strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`)
}

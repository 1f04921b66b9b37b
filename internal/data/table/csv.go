package table

import (
	"errors"
	"io"
	"strings"
)

// csvSource reads delimited text. encoding/csv won't do: it either rejects bare quotes or
// lets them swallow rows, and it can't look ahead to tell which kind a file has.
type csvSource struct {
	lines     *lines
	delimiter byte   // 0 in a table of one column
	quotes    string // as Options.Quotes; empty until a quote is met
	quotesSet bool   // the user chose quotes, so they are not doubted
	padded    bool   // a space follows each delimiter
	streaming bool   // as Options.Streaming
	width     int
	cells     []string
	warn      func(format string, args ...any)
}

func (r *Reader) openCSV(l *lines) error {
	s := &csvSource{
		lines:     l,
		delimiter: r.delimiter,
		quotes:    r.Quotes,
		quotesSet: r.Quotes != "",
		streaming: r.Streaming,
		warn:      r.warn,
	}
	if err := s.findHeader(r); err != nil {
		return err
	}
	header, err := s.next()
	if err != nil {
		return err
	}
	if s.quotes == "" && s.delimiter != '\t' {
		s.quotes = excelQuotes
	}
	s.width = len(header.cells)
	r.source = s
	r.Delimiter = s.delimiter
	return r.setHeader(header)
}

func (s *csvSource) close() {}

func (s *csvSource) next() (row, error) {
	line, err := s.lines.next()
	if err != nil {
		return row{}, err
	}
	number := s.lines.number
	if s.quotes == noQuotes || strings.IndexByte(line, '"') < 0 {
		return row{cells: s.split(line), line: number}, nil
	}
	// Tab-separated files often have no quoting at all, so the first quote that matters decides.
	if s.quotes == "" && s.delimiter == '\t' && s.width > 0 {
		if !s.opensQuote(line) {
			return row{cells: s.split(line), line: number}, nil
		}
		s.lines.putBack(line)
		return s.detectQuotingAndRead()
	}
	cells, err := s.splitQuoted(line)
	return row{cells: cells, line: number, quoted: true}, err
}

func (s *csvSource) detectQuotingAndRead() (row, error) {
	if err := s.detectQuoting(); err != nil {
		return row{}, err
	}
	next, err := s.next()
	if s.streaming && s.quotes == excelQuotes {
		s.quotes = "" // one row that fits doesn't show that the rest will
	}
	return next, err
}

// split ignores quotes.
func (s *csvSource) split(line string) []string {
	cells := s.cells[:0]
	start := 0
	for i := 0; i < len(line) && len(cells) <= maxColumns; i++ {
		if line[i] == s.delimiter {
			cells = append(cells, line[start:i])
			start = i + 1
		}
	}
	s.cells = append(cells, line[start:])
	return s.cells
}

// splitQuoted follows Excel: a cell that begins with a quote runs to the next lone quote,
// over several lines if need be, and a quote anywhere else is text.
func (s *csvSource) splitQuoted(line string) ([]string, error) {
	delimiter := string(s.delimiter)
	span := span{first: s.lines.number, allRows: true}
	span.add(s, line)
	s.cells = s.cells[:0]
	for more := true; more && len(s.cells) <= maxColumns; {
		if s.padded {
			line = strings.TrimLeft(line, " ")
		}
		var cell string
		if !strings.HasPrefix(line, `"`) {
			cell, line, more = strings.Cut(line, delimiter)
			s.cells = append(s.cells, cell)
			continue
		}
		cell, rest, err := s.quotedCell(line[1:], &span)
		if err != nil {
			return nil, err
		}
		var after string
		after, line, more = strings.Cut(rest, delimiter)
		if strings.Trim(after, " ") != "" {
			return nil, s.quoteError(span, "has text after its closing quote on line %d", s.lines.number)
		}
		s.cells = append(s.cells, cell)
	}
	return s.cells, s.checkSpan(span)
}

// quotedCell reads from just after an opening quote to just after its closing quote.
func (s *csvSource) quotedCell(line string, span *span) (cell, rest string, err error) {
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(line, `"`)
		doubled := strings.HasPrefix(rest, `"`)
		if closed && !doubled && text.Len() == 0 {
			return part, rest, nil
		}
		text.WriteString(part)
		switch {
		case doubled:
			text.WriteByte('"')
			line = rest[1:]
		case closed:
			return text.String(), rest, nil
		case text.Len() > maxCell || span.bytes > maxRow:
			return "", "", s.quoteError(*span,
				"doesn't close within the limits of %d MiB for a cell and %d MiB for a row", maxCell>>20, maxRow>>20)
		default:
			text.WriteByte('\n')
			line, err = s.lines.next()
			if errors.Is(err, io.EOF) {
				return "", "", s.quoteError(*span, "never closes")
			}
			if err != nil {
				return "", "", err
			}
			span.add(s, line)
		}
	}
}

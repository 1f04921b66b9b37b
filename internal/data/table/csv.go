package table

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// csvSource reads delimited text. encoding/csv won't do: it either rejects bare quotes or
// lets them swallow rows, and it can't look ahead to tell which kind a file has.
type csvSource struct {
	lines     *lines
	delimiter byte   // 0 in a table of one column
	quotes    string // as Options.Quotes; empty until a quote is met
	told      bool   // quotes was set by the user
	padded    bool   // a space follows each delimiter
	prompt    bool   // as Options.Prompt
	width     int
	cells     []string
	warn      func(string)
}

var sepLine = regexp.MustCompile(`^(?i)"?sep=([^"])"?[,;\t]*$`)

func (r *Reader) openCSV(l *lines) error {
	s := &csvSource{
		lines:     l,
		delimiter: r.delimiter,
		quotes:    r.Quotes,
		told:      r.Quotes != "",
		prompt:    r.Prompt,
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
		s.quotes = "excel"
	}
	s.width, r.source, r.Delimiter = len(header.cells), s, s.delimiter
	return r.setHeader(header)
}

// findHeader picks the delimiter and leaves the header as the next line. Each line is
// judged as a beginning of its own, so that a stray quote in a title does no harm.
func (s *csvSource) findHeader(r *Reader) error {
	search := r.newSearch()
	var seen []string
	var delimiters []byte
	for done := false; !done; {
		line, err := s.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if m := sepLine.FindStringSubmatch(line); m != nil && len(m[1]) == 1 && s.lines.number == 1 {
			if s.delimiter == 0 {
				s.delimiter = m[1][0]
			}
			continue
		}
		best, delimiter := s.bestSplit(&search, line)
		seen, delimiters = append(seen, line), append(delimiters, delimiter)
		done = search.offer(best)
	}
	if search.best.filled == 0 {
		return r.emptyError()
	}
	at := search.best.index
	s.lines.putBack(seen[at:]...)
	s.delimiter, r.Found = delimiters[at], search.found()
	r.noteTitle(search)
	if count := strings.Count(seen[at], string(s.delimiter)); count > 0 && s.delimiter != ' ' {
		s.padded = strings.Count(seen[at], string(s.delimiter)+" ") == count
	}
	if s.quotes == "" && strings.HasPrefix(seen[at], `"`) {
		s.quotes = "excel"
	}
	return nil
}

func (s *csvSource) bestSplit(search *headerSearch, line string) (best candidate, delimiter byte) {
	if s.delimiter != 0 {
		return search.rate(s.headerCells(line, s.delimiter)), s.delimiter
	}
	for _, d := range []byte("\t;,|") {
		if cells := s.headerCells(line, d); len(cells) > 1 {
			if c := search.rate(cells); delimiter == 0 || c.beats(best) {
				best, delimiter = c, d
			}
		}
	}
	if whole := search.rate([]string{strings.Trim(line, `"`)}); delimiter == 0 || whole.met > best.met {
		return whole, 0
	}
	return best, delimiter
}

// headerCells splits the line that was read last. If it ends inside quotes that soon close as they should,
// a column's name holds a line break, and the cells of the following lines count too.
func (s *csvSource) headerCells(line string, delimiter byte) []string {
	const longestHeader = 256 << 10
	cells, open := roughSplit(line, delimiter)
	if !open || s.quotes == "none" {
		return cells
	}
	fork := csvSource{lines: s.lines.fork(longestHeader), delimiter: delimiter, told: true}
	if whole, err := fork.splitQuoted(line); err == nil {
		return whole
	}
	return cells
}

// roughSplit splits one line at the delimiters outside quotes, drops the quotes, and says whether one is left open.
func roughSplit(line string, delimiter byte) (cells []string, quoted bool) {
	start := 0
	for i := 0; i < len(line) && len(cells) <= maxColumns; i++ {
		if line[i] == '"' && (quoted || strings.Trim(line[max(start, i-2):i], " ") == "" || line[i-1] == '"') {
			quoted = !quoted
		} else if line[i] == delimiter && !quoted {
			cells = append(cells, strings.Trim(line[start:i], `" `))
			start = i + 1
		}
	}
	return append(cells, strings.Trim(line[start:], `" `)), quoted
}

func (s *csvSource) close() {}

func (s *csvSource) next() (row, error) {
	line, err := s.lines.next()
	if err != nil {
		return row{}, err
	}
	out := row{line: s.lines.number}
	if s.quotes == "none" || strings.IndexByte(line, '"') < 0 {
		out.cells = s.split(line)
		return out, nil
	}
	if s.quotes == "" && s.delimiter == '\t' && s.width > 0 {
		if !s.opensQuote(line) {
			out.cells = s.split(line)
			return out, nil
		}
		s.lines.putBack(line)
		if err := s.settleQuotes(); err != nil {
			return row{}, err
		}
		next, err := s.next()
		if s.prompt && s.quotes == "excel" {
			s.quotes = "" // one row that fits doesn't show that the rest will
		}
		return next, err
	}
	out.quoted = true
	out.cells, err = s.splitQuoted(line)
	return out, err
}

// split ignores quotes.
func (s *csvSource) split(line string) []string {
	cells, start := s.cells[:0], 0
	for i := 0; i < len(line) && len(cells) <= maxColumns; i++ {
		if line[i] == s.delimiter {
			cells, start = append(cells, line[start:i]), i+1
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
		if after, line, more = strings.Cut(rest, delimiter); strings.Trim(after, " ") != "" {
			return nil, s.quoteError(span.first, fmt.Sprintf("has text after its closing quote on line %d", s.lines.number))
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
			return "", "", s.quoteError(span.first, fmt.Sprintf("doesn't close within the limits of %d MiB for a cell and %d MiB for a row", maxCell>>20, maxRow>>20))
		default:
			text.WriteByte('\n')
			if line, err = s.lines.next(); errors.Is(err, io.EOF) {
				return "", "", s.quoteError(span.first, "never closes")
			} else if err != nil {
				return "", "", err
			}
			span.add(s, line)
		}
	}
}

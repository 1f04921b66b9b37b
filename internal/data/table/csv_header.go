package table

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
)

var sepLine = regexp.MustCompile(`^(?i)"?sep=([^"])"?[,;\t]*$`)

// findHeader picks the delimiter and leaves the header as the next line. Each line is
// judged as a beginning of its own, so that a stray quote in a title does no harm.
func (s *csvSource) findHeader(r *Reader) error {
	search := r.newSearch()
	var seen []string
	var delimiters []byte
	for !search.done() {
		line, err := s.lines.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if delimiter, ok := parseSepLine(line); ok && s.lines.number == 1 {
			s.delimiter = cmp.Or(s.delimiter, delimiter)
			continue
		}
		best, delimiter := s.bestSplit(&search, line)
		seen = append(seen, line)
		delimiters = append(delimiters, delimiter)
		search.offer(best)
	}
	if search.best.filled == 0 {
		return r.emptyError()
	}
	at := search.best.index
	header := seen[at]
	s.lines.putBack(seen[at:]...)
	s.delimiter = delimiters[at]
	s.padded = isPadded(header, s.delimiter)
	if s.quotes == "" && strings.HasPrefix(header, `"`) {
		s.quotes = excelQuotes
	}
	r.warnOfTitle(search)
	return nil
}

// parseSepLine reads the line by which a file tells Excel its delimiter, such as sep=;
func parseSepLine(line string) (delimiter byte, ok bool) {
	m := sepLine.FindStringSubmatch(line)
	if m == nil || len(m[1]) != 1 {
		return 0, false
	}
	return m[1][0], true
}

// isPadded says whether a space follows each delimiter of a line.
func isPadded(line string, delimiter byte) bool {
	count := strings.Count(line, string(delimiter))
	return count > 0 && delimiter != ' ' && strings.Count(line, string(delimiter)+" ") == count
}

// bestSplit finds the delimiter with which a line is most like the header. It is 0 for a single column.
func (s *csvSource) bestSplit(search *headerSearch, line string) (best candidate, delimiter byte) {
	if s.delimiter != 0 {
		return search.rate(s.headerCells(line, s.delimiter)), s.delimiter
	}
	for _, d := range []byte("\t;,|") {
		cells := s.headerCells(line, d)
		if len(cells) < 2 {
			continue
		}
		split := search.rate(cells)
		if delimiter == 0 || split.beats(best) {
			best = split
			delimiter = d
		}
	}
	unsplit := search.rate([]string{strings.Trim(line, `"`)})
	if delimiter == 0 || unsplit.needsMet > best.needsMet {
		return unsplit, 0
	}
	return best, delimiter
}

// headerCells splits the line that was read last. If it ends inside quotes that soon close as they should,
// a column's name holds a line break, and the cells of the following lines count too.
func (s *csvSource) headerCells(line string, delimiter byte) []string {
	const longestHeader = 256 << 10
	cells, open := roughSplit(line, delimiter)
	if !open || s.quotes == noQuotes {
		return cells
	}
	fork := csvSource{lines: s.lines.fork(longestHeader), delimiter: delimiter, quotesSet: true}
	if whole, err := fork.splitQuoted(line); err == nil {
		return whole
	}
	return cells
}

// roughSplit splits one line at the delimiters outside quotes, drops the quotes, and says whether one is left open.
func roughSplit(line string, delimiter byte) (cells []string, quoted bool) {
	start := 0
	for i := 0; i < len(line) && len(cells) <= maxColumns; i++ {
		switch {
		case line[i] == '"':
			beginsCell := strings.Trim(line[max(start, i-2):i], " ") == ""
			if quoted || beginsCell || line[i-1] == '"' {
				quoted = !quoted
			}
		case line[i] == delimiter && !quoted:
			cells = append(cells, strings.Trim(line[start:i], `" `))
			start = i + 1
		}
	}
	return append(cells, strings.Trim(line[start:], `" `)), quoted
}

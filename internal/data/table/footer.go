package table

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const maxFooterRows = 10

// body is how far the rows below a header have been read.
type body struct {
	// queue has the rows that were read in search of the end, and queueEnd what follows them.
	queue    []row
	queueEnd error

	// begun is set after the first row, and hadGap after the first empty row below that.
	begun, hadGap bool
	inFooter      bool
	// rows counts those that have been handed on.
	rows int
}

// nextFilled gives the next row that isn't empty, as the source split it.
func (r *Reader) nextFilled() (row, error) {
	b := &r.body
	if len(b.queue) > 0 {
		next := b.queue[0]
		b.queue = b.queue[1:]
		return next, nil
	}
	if b.queueEnd != nil {
		return row{}, b.queueEnd
	}
	return r.readFilled()
}

// readFilled takes from the source the next row that isn't empty.
func (r *Reader) readFilled() (row, error) {
	b := &r.body
	gap := false
	for {
		next, err := r.source.next()
		if err != nil {
			return row{}, err
		}
		// In a table of one column, "" is how an empty cell is told from an empty line.
		if isBlank(next.cells) && (!next.quoted || r.headerCells > 1) {
			gap = b.begun
			continue
		}
		if gap && !b.hadGap {
			next.afterGap = true
			b.hadGap = true
		}
		b.begun = true
		return next, r.checkSize(next)
	}
}

// footerText matches the notes that programs put under a table, such as "Exported 2025-03-01" or "(240 rows)".
var footerText = regexp.MustCompile(`(?i)^(?:(?:(?:report|file|data) )?` +
	`(?:exported|generated|printed|downloaded|created)` +
	`(?: by |.*\d[-/.:]\d|.*\b\d{4}\b)|copyright\b|©|source:|\(?\d+ (?:rows?|records?)\b)`)

// mayBeginFooter says whether a row is set apart from the table by its words, or by its shape and an empty row.
// A row that is merely short may be what is left of a file that was cut.
func (r *Reader) mayBeginFooter(next row) bool {
	if !r.isNote(next) {
		return false
	}
	short := !r.typed && len(next.cells) < len(r.stored)
	if short && next.afterGap {
		return true
	}
	return footerText.MatchString(strings.TrimSpace(strings.Join(next.cells, ",")))
}

// isNote says whether a row has another width than the table's, or text in its first cell alone.
func (r *Reader) isNote(next row) bool {
	if r.keyed || len(r.stored) < 2 {
		return false
	}
	width := len(next.cells)
	otherWidth := !r.typed && (width < len(r.stored) || width > r.headerCells)
	return otherWidth || isBlank(next.cells[1:])
}

// onlyNotesFollow looks ahead, and says whether the table ends after a few more notes.
func (r *Reader) onlyNotesFollow() bool {
	b := &r.body
	for i := range maxFooterRows {
		if i == len(b.queue) && b.queueEnd == nil {
			var next row
			next, b.queueEnd = r.readFilled()
			if b.queueEnd == nil {
				next.cells = slices.Clone(next.cells)
				b.queue = append(b.queue, next)
			}
		}
		if i == len(b.queue) {
			return errors.Is(b.queueEnd, io.EOF)
		}
		if !r.isNote(b.queue[i]) {
			return false
		}
	}
	return false
}

package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A model sorts a student's rows by time, and leaves those that tie or have none as they come. rowSorter hands them on
// in their real order: that of an order column, or else the file's, which may run backward.
type rowSorter struct {
	// numbered holds every row that has an order, until the whole log has been read.
	numbered []numberedRow

	direction direction
	// held has the table's rows while its direction is unknown, and then if that is backward the latest that tie.
	held []heldRow
	// latest has each student's latest time, and falls counts those that were before the student's last.
	latest map[string]time.Time
	falls  int
}

type direction int

const (
	unknownDirection direction = iota
	forward
	backward
)

type heldRow struct {
	*logRow
	line int
}

type numberedRow struct {
	*logRow
	order float64
}

// room returns the row to read into.
func (s *rowSorter) room(f *logFields, out *logPipeline) *logRow {
	if s.passesOn(f) {
		return out.nextRow()
	}
	return &logRow{}
}

func (s *rowSorter) passesOn(f *logFields) bool {
	return !f.order.present() && (s.direction == forward || !f.time.present())
}

// add takes the row that room returned, once it is filled.
func (s *rowSorter) add(t *boundTable, f *logFields, x *logRow, out *logPipeline) error {
	switch {
	case s.passesOn(f):
		return out.send()
	case f.order.present():
		order := t.number(f.order)
		if math.IsNaN(order) {
			return cmp.Or(
				t.err,
				t.Errorf(f.order.col, `is no place in the order; fill it, or set data.columns.order: ""`),
			)
		}
		t.hold(x.student, x.Exercise, x.Response)
		s.numbered = append(s.numbered, numberedRow{x, order})
		return t.err
	}
	if s.direction == unknownDirection {
		s.observe(x)
	}
	if s.direction != unknownDirection && len(s.held) > 0 && !x.Time.Equal(s.held[len(s.held)-1].Time) {
		if err := s.release(out); err != nil {
			return err
		}
	}
	if len(s.held) == cap(s.held) { // Its room is used again and again.
		t.fail(t.summary.meter(2 * heldRowSize * int64(len(s.held))))
	}
	s.held = append(s.held, heldRow{x, t.Line()})
	if s.direction == forward {
		return s.release(out)
	}
	return t.err
}

// observe takes a table to run backward if some student's times fall, and none rise.
func (s *rowSorter) observe(x *logRow) {
	const enoughFalls, mostHeld = 20, 100_000
	if s.latest == nil {
		s.latest = map[string]time.Time{}
	}
	last := s.latest[x.student]
	s.latest[x.student] = x.Time
	if !last.IsZero() && x.Time.Before(last) {
		s.falls++
	}
	switch {
	case x.Time.IsZero(), !last.IsZero() && x.Time.After(last), len(s.held) == mostHeld && s.falls == 0:
		s.direction = forward
	case s.falls == enoughFalls, len(s.held) == mostHeld:
		s.direction = backward
	}
}

// release hands on the rows that are held. The questions of one line of a wide table keep their order.
func (s *rowSorter) release(out *logPipeline) error {
	if s.direction == backward {
		slices.SortStableFunc(s.held, func(a, b heldRow) int { return b.line - a.line })
	}
	for _, held := range s.held {
		if err := out.sendCopy(held.logRow); err != nil {
			return err
		}
	}
	s.held = s.held[:0]
	return nil
}

// endTable gets ready for the next.
func (s *rowSorter) endTable(t *boundTable, out *logPipeline) error {
	if s.direction == unknownDirection && (s.falls > 0 || t.newestFirst) {
		s.direction = backward
	}
	err := s.release(out)
	*s = rowSorter{numbered: s.numbered, held: s.held}
	return err
}

// finish hands on the rows that have an order.
func (s *rowSorter) finish(out *logPipeline) error {
	slices.SortStableFunc(s.numbered, func(a, b numberedRow) int { return cmp.Compare(a.order, b.order) })
	latest := map[string]numberedRow{}
	for _, row := range s.numbered {
		last, has := latest[row.student]
		if has && row.Time.IsZero() && last.order == row.order && last.Exercise != row.Exercise {
			return fmt.Errorf(`the student %q has two exercises at the order %v, so it doesn't say which came first; `+
				`to keep the order of the rows, set data.columns.order: ""`, row.student, row.order)
		}
		latest[row.student] = row
		if err := out.sendCopy(row.logRow); err != nil {
			return err
		}
	}
	return nil
}

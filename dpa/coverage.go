package dpa

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// coverage says which of some scores have a history before them.
type coverage struct {
	scores []Score
	// isEmpty is set for each score that has no history.
	isEmpty []bool
	// absent lists the students who are not in the log, and late those who are, but only from their test onward.
	absent, late []string
	// untimed counts the interactions that were left out for having no time.
	untimed int
}

func (o *outcomeData) findHistories(scores []Score) coverage {
	found := coverage{scores: scores}
	for _, s := range scores {
		p, untimed := logs.Before(o.log.History(s.Student).Interactions, s.TakenAt)
		found.untimed += untimed
		found.isEmpty = append(found.isEmpty, len(p) == 0)
		if _, inLog := o.log.students.Find(s.Student); !inLog {
			found.absent = append(found.absent, s.Student)
		} else if len(p) == 0 {
			found.late = append(found.late, s.Student)
		}
	}
	return found
}

// learnsEmpty reports whether the model learns from the scores that have no history. It doesn't if they are too few
// to learn from, or so many that the log must be incomplete.
func (c coverage) learnsEmpty() bool {
	empty := len(c.absent) + len(c.late)
	return empty >= minStudents && empty <= len(c.scores)/2
}

// usable returns the scores that have a history, or all of them if withEmpty is set.
func (c coverage) usable(withEmpty bool) (scores []Score) {
	for i, s := range c.scores {
		if withEmpty || !c.isEmpty[i] {
			scores = append(scores, s)
		}
	}
	return scores
}

// warn says what becomes of the scores that have no history. It names no student, since a report has its words.
func (c coverage) warn(learnsEmpty bool, warn warnFunc) {
	if len(c.absent) > 0 && learnsEmpty {
		warn("%d scores are of students who are not in the log; "+
			"the model learns from them as students who did nothing", len(c.absent))
	}
	if len(c.absent) > 0 && !learnsEmpty {
		warn("%d scores are left out because their students are not in the log", len(c.absent))
	}
	if len(c.late) > 0 && !learnsEmpty {
		warn("%d scores are left out because they have no earlier history", len(c.late))
	}
	if c.untimed > 0 {
		warn("%d interactions are left out because they have no time, and so may come after the test", c.untimed)
	}
}

// check returns an error that names the likely cause, if no score has a history.
func (c coverage) check() error {
	switch {
	case slices.Contains(c.isEmpty, false):
		return nil
	case c.untimed > 0:
		return errors.New("the scores have taken_at but the log has no times; " +
			"add them, or drop taken_at if every interaction came before the test")
	case len(c.late) > 0:
		return errors.New("no score has an interaction before its taken_at; check the dates and their units")
	}
	return fmt.Errorf("none of the scored students, such as %q, is in the log; ids must match exactly", c.absent[0])
}

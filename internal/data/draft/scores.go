package draft

import (
	"cmp"
	"slices"
)

// borrowScores finds the scores in a table that has a row for each student, as well as a column for each exercise.
// A Moodle quiz's own grade is the sum of its marks, so it serves only as the score for another log.
func borrowScores(all []*sample) (logs, scores []*sample) {
	for i, s := range slices.Backward(all) {
		score := s.namedFor("score", func(c *column) bool { return c.isNumeric() && !c.isCredit() })
		switch {
		case score == nil:
			continue
		case len(all) > 1 && (s.isMoodleQuiz() || s.isWideLog()):
			return slices.Delete(slices.Clone(all), i, i+1), all[i : i+1]
		case s.isWideLog() && !s.isMoodleQuiz():
			return all, all[i : i+1]
		}
	}
	return all, nil
}

// writeScores finds the students by their being those of the log, and failing that by the column's name.
func (m *mapping) writeScores(logged map[string]int, timed bool) {
	student := m.mostShared(logged)
	if len(student) == 0 {
		student = []*column{cmp.Or(m.namedFor("student", isID), m.columns[0])}
	}
	students := m.values(student)
	if len(student) == 1 {
		m.assign("student", student[0], nil)
	} else {
		student[0].role = "student"
		student[1].role = "student"
		m.section.child("columns").set("student", namesOf(student), "guess")
	}
	isTime := func(c *column) bool { return !c.hasNonTime || m.timeUnit != "" && c.isNumeric() }
	takenAt := cmp.Or(m.namedFor("taken_at", isTime), m.first((*column).isDate))
	m.assignNumeric("score", m.findScore(takenAt), nil)
	if timed && takenAt != nil && takenAt.hasNonTime {
		m.assign("taken_at", takenAt, map[string]any{"unit": m.timeUnit})
	} else if timed {
		m.assign("taken_at", takenAt, nil)
	} else if takenAt != nil && takenAt.folded == "takenat" {
		takenAt.role = "taken_at"
		m.section.child("columns").set("taken_at", "", "guess: the log has no times, so all of it came first")
	}
	m.assign("fold", m.namedFor("fold", anything), nil)
	m.assign("term", m.namedFor("term", anything), nil)
	if (takenAt == nil || !timed) && len(students) < student[0].filled {
		m.section.set("duplicates", "last", "guess: some students have several scores")
	}
	m.finish()
}

// findScore goes by the columns' names, and failing that takes the last that has numbers, or a yes or a no.
func (s *sample) findScore(takenAt *column) *column {
	mayBe := func(c *column) bool { return c != takenAt && (c.isNumeric() || c.isYesNo()) }
	named := cmp.Or(s.withName("score"), s.namedFor("outcome", (*column).isYesNo), s.namedFor("score", mayBe))
	if others := s.all(mayBe); named == nil && len(others) > 0 {
		return others[len(others)-1]
	}
	return named
}

// mostShared gives the column, or the pair of names, that has the most of these values. It is nil if none has any.
func (s *sample) mostShared(values map[string]int) (best []*column) {
	var candidates [][]*column
	if named := s.namedFor("student", isID); named != nil {
		candidates = append(candidates, []*column{named})
	}
	candidates = append(candidates, s.fullName())
	for _, c := range s.all(func(c *column) bool { return !c.isNumeric() || !c.repeats() }) {
		candidates = append(candidates, []*column{c})
	}
	most := 0
	for _, candidate := range candidates {
		shared := 0
		for value := range s.values(candidate) {
			if values[value] > 0 {
				shared++
			}
		}
		if shared > most {
			best = candidate
			most = shared
		}
	}
	return best
}

package draft

import (
	"cmp"
	"slices"
	"strings"
)

func (d drafter) writeLogs(file section) {
	file.set("kind", "dpa", "predicts from a log")
	file.set("seed", 1, "")
	data := file.child("data")
	logs := d.tables[interactions]
	scores := d.tables[testScores]
	if len(scores) == 0 {
		logs, scores = borrowScores(logs)
	}
	log := &mapping{sample: logs[0], section: d.table(data, "log", logs)}
	students := log.writeLog(len(logs))
	if keys := d.tables[answerKey]; len(keys) > 0 {
		key := &mapping{sample: keys[0], section: d.table(data, "exercises", keys)}
		key.assign("correct_answer", key.namedFor("correct_answer", anything), nil)
		key.assign("exercise", key.namedFor("exercise", isID), nil)
		key.assign("part", key.namedFor("part", isID), nil)
		key.assign("wording", key.namedFor("wording", anything), nil)
		key.finish()
	}
	if len(scores) == 0 {
		data.noteFirst("With no scores, it learns the next answer, or if the log has no marks only pre-trains. " +
			"To predict a test or a risk, add scores: FILE, with the columns student and score.")
		return
	}
	tests := &mapping{sample: scores[0], section: d.table(data, "scores", scores)}
	tests.timeUnit = log.timeUnit
	tests.writeScores(students, log.isTimed())
	if score := tests.withRole("score"); score != nil && score.isYesNo() {
		file.set("outcome", "yes-no", "guess: "+score.name+" has two values")
	}
}

func (s *sample) isTimed() bool {
	return s.isEdNet() || slices.ContainsFunc(s.columns, func(c *column) bool { return c.role == "time" || c.isDate() })
}

// writeLog returns some of the log's students.
func (m *mapping) writeLog(files int) map[string]int {
	switch {
	case m.isEdNet():
		m.useFormat("ednet", guessedFormat)
		return nil
	case m.logFormat != "" && m.logFormat != "wide", m.isGradebook():
		m.useFormat(m.logFormat, guessedFormat)
		if m.isMoodleQuiz() && files > 1 {
			m.section.child("columns").set("exercise", []string{"file", "exercise"}, "guess: each file is a quiz")
		}
		return m.studentsOfFormat()
	case m.isWideLog():
		return m.writeWideLog()
	}
	m.assign("student", m.namedFor("student", isID), nil)
	m.assign("exercise", m.namedFor("exercise", isID), nil)
	m.writeCorrect()
	for _, role := range []string{"student", "exercise"} {
		if m.withRole(role) == nil {
			m.assign(role, m.first(isRecurring), nil)
		}
	}
	m.assign("response", m.namedFor("response", anything), nil)
	m.writeTime()
	m.writeDuration("elapsed_time")
	m.assign("order", m.namedFor("order", (*column).isNumeric), nil)
	m.assign("part", m.namedFor("part", isID), nil)
	if m.withRole("part") == nil && m.withRole("correct") == nil {
		m.assign("part", m.namedFor("action", isID), nil)
	}
	m.assign("timeliness", m.namedFor("timeliness", (*column).isCredit), nil)
	for _, role := range []string{"time_limit", "exp_time", "inactive_time"} {
		m.writeDuration(role)
	}
	m.finish()
	if student := m.withRole("student"); student != nil {
		return student.counts
	}
	return nil
}

// studentsOfFormat gives the values of the column that a format takes its students from.
func (m *mapping) studentsOfFormat() map[string]int {
	const names = "anonstudentid userfullname emailaddress actoraccountname actormbox username email id"
	for name := range strings.FieldsSeq(names) {
		if c := m.withName(name); c != nil {
			return c.counts
		}
	}
	return m.values(m.fullName())
}

// fullName gives the columns of a first and a last name, if there are both.
func (s *sample) fullName() []*column {
	first := s.withName("firstname")
	last := cmp.Or(s.withName("lastname"), s.withName("surname"))
	if first == nil || last == nil {
		return nil
	}
	return []*column{first, last}
}

func (m *mapping) writeWideLog() map[string]int {
	m.useFormat("wide", "guess: a column for each exercise")
	student := cmp.Or(m.namedFor("student", identifiesRow), m.first(identifiesRow))
	m.assign("student", student, nil)
	exercises := m.all(isOutcome)
	role := "correct"
	if slices.ContainsFunc(exercises, func(c *column) bool { return c.filled > 0 && !c.isCredit() }) {
		role = "response"
	}
	if numbered := m.all(isNumbered); m.logFormat == "wide" && len(numbered) > 0 {
		exercises = numbered
		if !slices.ContainsFunc(numbered, func(c *column) bool { return c.hasNonCredit }) {
			role = "correct"
		}
	}
	names := namesOf(exercises)
	prefix, _ := commonEnds(names)
	alike := m.all(func(c *column) bool { return strings.HasPrefix(strings.ToLower(c.name), strings.ToLower(prefix)) })
	if len(alike) == len(exercises) {
		names = []string{prefix + "*"}
	}
	m.section.child("columns").set(role, oneOrList(names), "guess")
	student.role = "" // the table may give the scores too
	return student.counts
}

func isNumbered(c *column) bool { return isOutcome(c) && digits.MatchString(c.name) }

func (m *mapping) writeCorrect() {
	c := m.namedFor("correct", isResult)
	if c == nil && m.namedFor("response", anything) == nil {
		c = m.first(func(c *column) bool { return c.isCredit() && len(c.counts) > 1 })
	}
	if c == nil || c.isCredit() {
		m.assign("correct", c, nil)
		return
	}
	var details map[string]any
	most := slices.Max(c.numbers)
	if most > 1 {
		details = map[string]any{"out_of": most}
	}
	m.assignNumeric("correct", c, details)
	if least := slices.Min(c.numbers); least < 0 && (most <= 1 || least < -most) { // and not a penalty
		m.section.child("where").set(c.name, map[string]any{"not": least}, "guess: these rows are no answers")
	}
}

func (m *mapping) writeTime() {
	c := cmp.Or(m.namedFor("time", anything), m.first((*column).isDate))
	date := m.first(func(other *column) bool { return other != c && other.isDate() })
	switch {
	case c == nil:
		return
	case c.hasNonTime && c.isNumeric(): // a count from some start
		m.timeUnit = unitOfCount(c)
		m.assignNumeric("time", c, map[string]any{"unit": m.timeUnit})
	case c.hasNonTime && date != nil:
		c.role = "time"
		date.role = "time"
		m.eitherOrder = date.eitherOrder
		m.section.child("columns").set("time", []string{date.name, c.name}, "guess: a date and a time of day")
	default:
		m.assign("time", c, nil)
	}
}

// unitOfCount takes small numbers for the days of a course, and otherwise the usual step between rows to be from a
// second to a quarter of an hour.
func unitOfCount(c *column) string {
	const mostDays = 730
	steps := []float64{0}
	for i := 1; i < len(c.numbers); i++ {
		if step := c.numbers[i] - c.numbers[i-1]; step > 0 {
			steps = append(steps, step)
		}
	}
	switch {
	case strings.Contains(c.folded, "day") || strings.Contains(c.folded, "date") || slices.Max(c.numbers) <= mostDays:
		return "d"
	case median(steps) >= 1000:
		return "ms"
	}
	return "s"
}

func (m *mapping) writeDuration(role string) {
	c := m.namedFor(role, anything)
	if c == nil {
		return
	}
	var details map[string]any
	if unit := unitOfDuration(c, role); unit != "" {
		details = map[string]any{"unit": unit}
	}
	m.assignNumeric(role, c, details)
}

// unitOfDuration guesses a unit from the size of a column's numbers. It is empty for seconds, and if none is needed.
func unitOfDuration(c *column, role string) string {
	if !c.isNumeric() || c.hasUnit || role == "inactive_time" {
		return ""
	}
	usual := median(c.numbers)
	switch {
	case usual >= 10_000, usual >= 1000 && role != "time_limit":
		return "ms"
	case usual > 0 && usual < 0.01:
		return "d"
	}
	return ""
}

package draft

import (
	"cmp"
	"slices"
	"strings"
)

func (d drafter) writeLogs(file section) {
	file.set("kind", "dpa", "predicts test scores from a log")
	file.set("seed", 1, "")
	data := file.section("data")
	logs, scores := d.tables[interactions], d.tables[testScores]
	if len(scores) == 0 {
		logs, scores = borrowScores(logs)
	}
	log := &mapping{sample: logs[0], own: d.table(data, "log", logs)}
	students := log.writeLog(len(logs))
	if keys := d.tables[answerKey]; len(keys) > 0 {
		key := &mapping{sample: keys[0], own: d.table(data, "exercises", keys)}
		key.give("correct_answer", key.named("correct_answer", anything), nil)
		key.give("exercise", key.named("exercise", isID), nil)
		key.give("part", key.named("part", isID), nil)
		key.finish()
	}
	if len(scores) == 0 {
		data.set("scores", "scores.csv", "EDIT: a file with the columns student and score")
		return
	}
	tests := &mapping{sample: scores[0], own: d.table(data, "scores", scores)}
	tests.writeScores(students, log.isTimed())
}

// borrowScores finds the scores in a table that has a row for each student, as well as a column for each exercise.
// A Moodle quiz's own grade is the sum of its marks, so it serves only as the score for another log.
func borrowScores(all []*sample) (logs, scores []*sample) {
	for i, s := range slices.Backward(all) {
		switch {
		case s.named("score", func(c *column) bool { return c.isNumeric() && !c.isCredit() }) == nil:
		case len(all) > 1 && (s.isMoodleQuiz() || s.isWideLog()):
			return slices.Delete(slices.Clone(all), i, i+1), all[i : i+1]
		case s.isWideLog() && !s.isMoodleQuiz():
			return all, all[i : i+1]
		}
	}
	return all, nil
}

func (s *sample) isTimed() bool {
	return s.isEdNet() || slices.ContainsFunc(s.columns, func(c *column) bool { return c.role == "time" || c.isDate() })
}

// writeLog returns some of the log's students.
func (m *mapping) writeLog(files int) map[string]int {
	switch {
	case m.isEdNet():
		m.useFormat("ednet", "")
		return nil
	case m.asLog != "" && m.asLog != "wide":
		m.useFormat(m.asLog, "")
		if m.isMoodleQuiz() && files > 1 {
			m.own.section("columns").set("exercise", []string{"file", "exercise"}, "guess: each file is a quiz")
		}
		return m.formatsStudents()
	case m.isWideLog():
		return m.writeWideLog()
	}
	m.give("student", m.named("student", isID), nil)
	m.give("exercise", m.named("exercise", isID), nil)
	m.writeCorrect()
	for _, role := range []string{"student", "exercise"} {
		if m.withRole(role) == nil {
			m.give(role, m.first(isRecurring), nil)
		}
	}
	m.give("response", m.named("response", anything), nil)
	m.writeTime()
	m.writeDuration("elapsed_time")
	m.give("part", m.named("part", isID), nil)
	m.give("timeliness", m.named("timeliness", (*column).isCredit), nil)
	for _, role := range []string{"time_limit", "exp_time", "inactive_time"} {
		m.writeDuration(role)
	}
	m.finish()
	if student := m.withRole("student"); student != nil {
		return student.counts
	}
	return nil
}

func (s *sample) withRole(role string) *column {
	if i := slices.IndexFunc(s.columns, func(c *column) bool { return c.role == role }); i >= 0 {
		return s.columns[i]
	}
	return nil
}

// formatsStudents gives the values of the column that a format takes its students from.
func (m *mapping) formatsStudents() map[string]int {
	for _, name := range strings.Fields("anonstudentid userfullname emailaddress actoraccountname actormbox username") {
		if c := m.has(name); c != nil {
			return c.counts
		}
	}
	return m.values(m.fullName())
}

// fullName gives the columns of a first and a last name, if there are both.
func (s *sample) fullName() []*column {
	first, last := s.has("firstname"), cmp.Or(s.has("lastname"), s.has("surname"))
	if first == nil || last == nil {
		return nil
	}
	return []*column{first, last}
}

func (m *mapping) writeWideLog() map[string]int {
	m.useFormat("wide", "guess: a column for each exercise")
	isUnique := func(c *column) bool { return !isOutcome(c) && !m.repeats(c) }
	student := cmp.Or(m.named("student", isUnique), m.first(isUnique))
	m.give("student", student, nil)
	exercises, role := m.all(isOutcome), "correct"
	if slices.ContainsFunc(exercises, func(c *column) bool { return c.filled > 0 && !c.isCredit() }) {
		role = "response"
	}
	if numbered := m.all(isNumbered); m.asLog == "wide" && len(numbered) > 0 {
		exercises = numbered
		if !slices.ContainsFunc(numbered, func(c *column) bool { return c.notCredit }) {
			role = "correct"
		}
	}
	var names []string
	for _, c := range exercises {
		names = append(names, c.name)
	}
	prefix, _ := commonEnds(names)
	alike := m.all(func(c *column) bool { return strings.HasPrefix(strings.ToLower(c.name), strings.ToLower(prefix)) })
	if len(alike) == len(exercises) {
		names = []string{prefix + "*"}
	}
	m.own.section("columns").set(role, oneOrList(names), "guess")
	student.role = "" // the table may give the scores too
	return student.counts
}

func isNumbered(c *column) bool { return isOutcome(c) && digits.MatchString(c.name) }

func (m *mapping) writeCorrect() {
	c := m.named("correct", isResult)
	if c == nil && m.named("response", anything) == nil {
		c = m.first((*column).isCredit)
	}
	if c == nil || c.isCredit() {
		m.give("correct", c, nil)
		return
	}
	var details map[string]any
	if most := slices.Max(c.numbers); most > 1 {
		details = map[string]any{"out_of": most}
	}
	m.giveNumbers("correct", c, details)
	if least := slices.Min(c.numbers); least < 0 {
		m.own.section("where").set(c.name, map[string]any{"not": least}, "guess: these rows are no answers")
	}
}

func (m *mapping) writeTime() {
	c := cmp.Or(m.named("time", anything), m.first((*column).isDate))
	date := m.first(func(other *column) bool { return other != c && other.isDate() })
	switch {
	case c == nil:
	case c.notTime && c.isNumeric(): // a count from some start
		m.giveNumbers("time", c, map[string]any{"unit": unitOfCount(c)})
	case c.notTime && date != nil:
		c.role, date.role, m.eitherOrder = "time", "time", date.eitherOrder
		m.own.section("columns").set("time", []string{date.name, c.name}, "guess: a date and a time of day")
	default:
		m.give("time", c, nil)
	}
}

// unitOfCount takes the usual step between rows to be from a second to a quarter of an hour.
func unitOfCount(c *column) string {
	steps := &column{numbers: []float64{0}}
	for i := 1; i < len(c.numbers); i++ {
		if step := c.numbers[i] - c.numbers[i-1]; step > 0 {
			steps.numbers = append(steps.numbers, step)
		}
	}
	switch {
	case strings.Contains(c.folded, "day") || strings.Contains(c.folded, "date"):
		return "d"
	case steps.median() >= 1000:
		return "ms"
	}
	return "s"
}

func (m *mapping) writeDuration(role string) {
	c := m.named(role, anything)
	var details map[string]any
	switch {
	case c == nil || !c.isNumeric() || c.hasUnit || role == "inactive_time":
	case c.median() >= 10_000, c.median() >= 1000 && role != "time_limit":
		details = map[string]any{"unit": "ms"}
	case c.median() > 0 && c.median() < 0.01:
		details = map[string]any{"unit": "d"}
	}
	m.giveNumbers(role, c, details)
}

// writeScores finds the students by their being those of the log, and failing that by the column's name.
func (m *mapping) writeScores(logged map[string]int, timed bool) {
	student := m.mostShared(logged)
	if len(student) == 0 {
		student = []*column{cmp.Or(m.named("student", isID), m.columns[0])}
	}
	students := m.values(student)
	if len(student) == 1 {
		m.give("student", student[0], nil)
	} else {
		student[0].role, student[1].role = "student", "student"
		m.own.section("columns").set("student", []string{student[0].name, student[1].name}, "guess")
	}
	score := m.named("score", (*column).isNumeric)
	if numeric := m.all((*column).isNumeric); score == nil && len(numeric) > 0 {
		score = numeric[len(numeric)-1]
	}
	m.giveNumbers("score", score, nil)
	takenAt := cmp.Or(m.named("taken_at", func(c *column) bool { return !c.notTime }), m.first((*column).isDate))
	if timed {
		m.give("taken_at", takenAt, nil)
	} else if takenAt != nil && takenAt.folded == "takenat" {
		takenAt.role = "taken_at"
		m.own.section("columns").set("taken_at", "", "guess: the log has no times, so all of it came first")
	}
	m.give("fold", m.named("fold", anything), nil)
	if (takenAt == nil || !timed) && len(students) < student[0].filled {
		m.own.set("duplicates", "last", "guess: some students have several scores")
	}
	m.finish()
}

// mostShared gives the column, or the pair of names, that has the most of these values. It is nil if none has any.
func (s *sample) mostShared(values map[string]int) (best []*column) {
	candidates := [][]*column{{s.named("student", isID)}, s.fullName()}
	if candidates[0][0] == nil {
		candidates = candidates[1:]
	}
	for _, c := range s.all(func(c *column) bool { return !c.isNumeric() || !s.repeats(c) }) {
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
			best, most = candidate, shared
		}
	}
	return best
}

package draft

import (
	"slices"
	"strings"
)

// purpose is what a table seems to hold.
type purpose int

const (
	unknown purpose = iota
	interactions
	testScores
	answerKey
	scoredAnswers
	unscoredText
	purposes
)

func purposeOf(s *sample) purpose {
	student, exercise := s.named("student", isID), s.named("exercise", isID)
	hasResult := s.named("correct", isResult) != nil || s.named("response", anything) != nil
	switch {
	case len(s.columns) == 0:
		return unscoredText
	case s.asLog == "xapi" && s.named("text", (*column).isProse) != nil, s.isMoodleAnswers():
		return scoredAnswers
	case s.asLog != "" && s.asLog != "wide", s.isEdNet():
		return interactions
	case s.named("text", (*column).isProse) != nil, s.has("text") != nil:
		return purposeOfText(s)
	case student != nil && exercise != nil && student != exercise && hasResult && s.repeats(student), s.isWideLog():
		return interactions
	case exercise != nil && s.named("correct_answer", anything) != nil:
		return answerKey
	case s.first((*column).isProse) != nil && (student == nil || len(s.all((*column).isProse)) > 1 || exercise != nil):
		return purposeOfText(s)
	case s.isUnnamedLog():
		return interactions
	case s.first((*column).isNumeric) != nil && len(s.columns) > 1:
		return testScores
	}
	return unknown
}

func purposeOfText(s *sample) purpose {
	if s.named("score", isScore) != nil || s.asAnswers == "wide" && s.first((*column).isNumeric) != nil {
		return scoredAnswers
	}
	return unscoredText
}

// repeats says whether some value of a column is in several rows.
func (s *sample) repeats(c *column) bool { return len(c.counts) < c.filled }

func (s *sample) isMoodleQuiz() bool { return s.asAnswers == "moodle" }

func (s *sample) isMoodleAnswers() bool {
	written := func(c *column) bool { return strings.HasPrefix(c.folded, "response") && c.isProse() }
	return s.isMoodleQuiz() && slices.ContainsFunc(s.columns, written)
}

func (s *sample) isEdNet() bool {
	return s.has("solvingid") != nil && s.has("questionid") != nil && s.has("useranswer") != nil
}

// isOutcome is for a wide table's column of one exercise, which holds credits or chosen options.
func isOutcome(c *column) bool {
	const mostOptions = 6
	isOption := len(c.numbers) == 0 && len(c.counts) <= mostOptions && c.words == c.filled && c.notTime
	return c.filled == 0 || c.isCredit() || isOption
}

func (s *sample) isWideLog() bool {
	const leastExercises = 3
	if student := s.named("student", isID); student != nil && s.repeats(student) && s.asLog != "wide" {
		return false
	}
	outcomes := len(s.all(isOutcome))
	return outcomes >= leastExercises && 2*outcomes > len(s.columns) && s.first(func(c *column) bool {
		return !isOutcome(c) && !s.repeats(c)
	}) != nil
}

// isRecurring is for a column of students or exercises, whose values each fill several rows.
func isRecurring(c *column) bool {
	return isID(c) && !c.isCredit() && len(c.counts) > 1 && 2*len(c.counts) <= c.filled
}

// isUnnamedLog is for a log whose columns' names say nothing, as those in another language do.
func (s *sample) isUnnamedLog() bool {
	return len(s.all(isRecurring)) >= 2 && s.first((*column).isCredit) != nil && isRecurring(s.columns[0])
}

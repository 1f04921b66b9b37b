package draft

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/input"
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
	purposeCount
)

// purposeOf tries the surest signs first: a known export, then the columns' names, and last what their cells look like.
func purposeOf(s *sample) purpose {
	student := s.namedFor("student", isID)
	exercise := s.namedFor("exercise", isID)
	hasNamedProse := s.namedFor("text", (*column).isProse) != nil
	hasResult := s.namedFor("correct", isResult) != nil || s.namedFor("response", anything) != nil
	hasLogColumns := student != nil && exercise != nil && student != exercise && hasResult
	proseColumns := len(s.all((*column).isProse))
	switch {
	case len(s.columns) == 0:
		return unscoredText
	case s.logFormat == "xapi" && hasNamedProse, s.isMoodleAnswers():
		return scoredAnswers
	case s.isForm() && (proseColumns > 0 || s.logFormat != s.answersFormat):
		return purposeOfForm(s)
	case s.logFormat != "" && s.logFormat != "wide", s.isEdNet(), s.isGradebook():
		return interactions
	case hasNamedProse, s.withName("text") != nil:
		return purposeOfText(s)
	case hasLogColumns && student.repeats(), s.isWideLog():
		return interactions
	case exercise != nil && s.namedFor("correct_answer", anything) != nil:
		return answerKey
	case proseColumns > 1, proseColumns == 1 && (student == nil || exercise != nil):
		return purposeOfText(s)
	case s.isUnnamedLog(), student != nil && exercise != nil && student != exercise && s.isClicks(student):
		return interactions
	case s.first(isResult) != nil && len(s.columns) > 1:
		return testScores
	}
	return unknown
}

func purposeOfText(s *sample) purpose {
	hasWideScores := s.answersFormat == "wide" && s.first((*column).isNumeric) != nil
	if hasWideScores || s.namedFor("score", isScore) != nil || len(s.criteria()) > 0 {
		return scoredAnswers
	}
	return unscoredText
}

func (s *sample) isMoodleQuiz() bool { return s.answersFormat == "moodle" }

func (s *sample) isMoodleAnswers() bool {
	written := func(c *column) bool { return strings.HasPrefix(c.folded, "response") && c.isProse() }
	return s.isMoodleQuiz() && slices.ContainsFunc(s.columns, written)
}

func (s *sample) isGradebook() bool {
	return slices.ContainsFunc(s.columns, func(c *column) bool { return strings.HasSuffix(c.name, " - Max Points") })
}

func (s *sample) isEdNet() bool {
	return s.withName("solvingid") != nil && s.withName("questionid") != nil && s.withName("useranswer") != nil
}

// isOutcome is for a wide table's column of one exercise, which holds credits or chosen options.
func isOutcome(c *column) bool {
	const mostOptions = 6
	isOption := len(c.numbers) == 0 && len(c.counts) <= mostOptions && c.words == c.filled && c.hasNonTime
	return c.filled == 0 || c.isCredit() || isOption
}

func (s *sample) isWideLog() bool {
	const leastExercises = 3
	if student := s.namedFor("student", isID); student != nil && student.repeats() && s.logFormat != "wide" {
		return false
	}
	outcomes := len(s.all(isOutcome))
	return outcomes >= leastExercises && 2*outcomes > len(s.columns) && s.first(identifiesRow) != nil
}

// identifiesRow is for a wide table's column of students, which has another value in each row.
func identifiesRow(c *column) bool { return !isOutcome(c) && !c.repeats() }

// isRecurring is for a column of students or exercises, whose values each fill several rows.
func isRecurring(c *column) bool {
	return isID(c) && !c.isCredit() && len(c.counts) > 1 && 2*len(c.counts) <= c.filled
}

// isUnnamedLog is for a log whose columns' names say nothing, as those in another language do.
func (s *sample) isUnnamedLog() bool {
	return len(s.all(isRecurring)) >= 2 && s.first((*column).isCredit) != nil && isRecurring(s.columns[0])
}

// isForm is for the exports whose presets find the questions themselves.
func (s *sample) isForm() bool {
	return slices.Contains([]string{"canvas", "google-forms", "microsoft-forms", "blackboard"}, s.answersFormat)
}

func purposeOfForm(s *sample) purpose {
	isMarks := func(c *column) bool { return c.isNumeric() && c.folded != "id" && c.hasNonTime }
	if s.first(isMarks) != nil {
		return scoredAnswers
	}
	return unscoredText
}

// isClicks is for a log that says what each student opened, and when.
func (s *sample) isClicks(student *column) bool {
	isTimed := s.namedFor("time", anything) != nil || s.first((*column).isDate) != nil
	return isTimed && s.namedFor("score", isResult) == nil || student.repeats() && s.first(isResult) == nil
}

// criteria gives the columns of a rubric's marks, which follow the text in a table that has no score.
func (s *sample) criteria() []*column {
	text := cmp.Or(s.withRole("text"), s.withName("text"), s.first((*column).isProse))
	if text == nil || s.withRole("score") != nil {
		return nil
	}
	isKnown := func(c *column) bool {
		known := usualNames["item"] + " item id group fold term year age grade gender attempt set"
		return input.IsPersonal(c.name) || slices.Contains(strings.Fields(known), c.folded)
	}
	marks := s.all(func(c *column) bool { return c.index > text.index && c.isLevels() && !isKnown(c) })
	if len(marks) < 2 {
		return nil
	}
	return marks
}

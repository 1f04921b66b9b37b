package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/message"
)

// moodleEvents is the download of a course's Logs report. It says what was done, and nothing of how well.
var moodleEvents = preset{
	format:  moodle,
	name:    "a log from Moodle",
	content: logContent,
	fits: func(header []string) bool {
		return hasColumns(header, "User full name", "Event context", "Event name")
	},
	columns: func([]string) map[string][]Column {
		return map[string][]Column{
			"student":  anyOf("User full name"),
			"exercise": anyOf("Event context"),
			"part":     anyOf("Component"),
			"response": anyOf("Event name"),
		}
	},
	recode: map[string]map[string]string{"student": {"-": ""}},
	rules: []rule{{
		column: "Origin",
		Values: Values{Not: []string{"cli", "restore"}},
		reason: "Moodle did it, and no person",
	}},
	newestFirst: true,
	before:      checkMoodleUsers,
}

// moodleActor finds who did it in the description of an event.
var moodleActor = regexp.MustCompile(`^The user with id '(\d+)'`)

// checkMoodleUsers drops what was done while logged in as someone else, and notices two users of one name.
func checkMoodleUsers(t *boundTable, _ schema) {
	from := []int{t.find("User full name")}
	if from[0] < 0 {
		return
	}
	if description := t.find("Description"); description >= 0 {
		from = append(from, description)
	}
	ids := map[string]string{}
	t.dropWhere("someone else was logged in as the student", from, func(cells []string) bool {
		name := cells[0]
		if strings.Contains(name, " as ") {
			return true
		}
		id := moodleActor.FindString(cells[len(cells)-1])
		switch {
		case id == "" || name == "-":
		case ids[name] == "":
			ids[strings.Clone(name)] = strings.Clone(id)
		case ids[name] != id:
			t.summary.warn("several of Moodle's users are named %q, and are read as one student; rename one",
				message.Private(name))
		}
		return false
	})
}

// A quiz's Responses report has the first three of these columns for each question, and its Grades report the last.
// A teacher may number a question with any short text, such as 2a.
var (
	moodleQuestion    = regexp.MustCompile(`(?i)^question ?(\S{1,16})$`)
	moodleResponse    = regexp.MustCompile(`(?i)^response ?(\S{1,16})$`)
	moodleRightAnswer = regexp.MustCompile(`(?i)^right ?answer ?(\S{1,16})$`)
	moodleMark        = regexp.MustCompile(`(?i)^q\. ?(.+?) ?/ ?([\d.,]+)$`)

	moodleUnmarked = []string{"-", "Requires grading", "Not yet graded"}
	moodleAverages = Values{Not: []string{"Overall average", "Group average"}}
	moodleTotals   = []rule{
		{column: "Last name", Values: moodleAverages, reason: rowOfTotals},
		{column: "Surname", Values: moodleAverages, reason: rowOfTotals},
	}
)

// fitsMoodleQuiz asks for more than numbered responses, which any wide table may have.
func fitsMoodleQuiz(header []string) bool {
	if hasColumnLike(header, moodleMark) {
		return true
	}
	return hasColumnLike(header, wideText[0]) && hasColumnLike(header, moodleResponse) &&
		hasColumns(header, "First name")
}

func isGradesReport(header []string) bool {
	return hasColumnLike(header, moodleMark) && !hasColumnLike(header, moodleResponse)
}

func moodleQuizColumns([]string) map[string][]Column {
	return map[string][]Column{
		"student": {
			{Column: "Email address"},
			{Column: "Username"},
			{Column: "ID number"},
			{Columns: []string{"First name", "Last name"}},
			{Columns: []string{"First name", "Surname"}},
		},
		"time": anyOf("Started on", "Started"),
	}
}

// moodleQuizLog is either report of a quiz, as an interaction for each question of each attempt.
var moodleQuizLog = preset{
	format:  moodle,
	name:    "a quiz report from Moodle",
	content: logContent,
	fits:    fitsMoodleQuiz,
	columns: moodleQuizColumns,
	missing: moodleUnmarked,
	recode:  map[string]map[string]string{"response": {"-": ""}, "correct_answer": {"-": ""}},
	rules:   moodleTotals,
	patterns: patterns{
		"response":       {moodleResponse},
		"question":       {moodleQuestion},
		"correct_answer": {moodleRightAnswer},
		markColumn:       {moodleMark},
	},
	before: func(t *boundTable, _ schema) { continueTries(t.Reader) },
	after:  creditMoodleQuiz,
}

// moodleQuizAnswers is a Responses report, with marks of its own or from a Grades report.
var moodleQuizAnswers = preset{
	format:  moodle,
	name:    "a quiz report from Moodle",
	content: answerContent,
	fits:    fitsMoodleQuiz,
	columns: moodleQuizColumns,
	missing: moodleUnmarked,
	recode:  map[string]map[string]string{"text": {"-": ""}, "reference": {"-": ""}},
	rules:   moodleTotals,
	patterns: patterns{
		"text":      {moodleResponse},
		"question":  {moodleQuestion},
		"reference": {moodleRightAnswer},
		"score":     {moodleMark},
	},
	before: func(t *boundTable, _ schema) { continueTries(t.Reader) },
	after: func(t *boundTable, sch schema) {
		if _, isMarked := t.long["score"]; !isMarked && sch.marks.hasAny() {
			t.made["score"] = sch.marks.column(t, t.long["text"], func(m quizMark) string { return m.points })
		}
	},
}

// continueTries fills in the address, which a report of all tries has only in the first row of an attempt.
func continueTries(r *table.Reader) {
	if email, _ := r.Column("Email address"); email >= 0 {
		others := slices.DeleteFunc(attemptOf(r), func(col int) bool { return col == email })
		r.FillDown([]int{email}, others)
	}
}

// creditMoodleQuiz takes the credit from a Grades report if there is one. A question that was skipped earns none.
func creditMoodleQuiz(t *boundTable, sch schema) {
	response, hasResponses := t.long["response"]
	_, hasMarks := t.long[markColumn]
	var credit int
	switch {
	case hasMarks:
		creditMarks(t, sch)
		credit = t.made["correct"]
		if sch.marks.joins(t.Stored()) {
			t.dropWhere(
				"its mark goes with a row of the Responses report",
				sch.marks.keyColumns(t),
				sch.marks.isAnswered,
			)
		}
	case hasResponses:
		joined := sch.marks.column(t, response, func(m quizMark) string { return t.share(m.points, m.outOf) })
		credit = t.Derive(markColumn, []int{joined, response}, func(cells []string) string {
			if cells[0] == "" && cells[1] == "-" {
				return "-"
			}
			return cells[0]
		})
		if _, hasKey := t.long["correct_answer"]; hasKey && !sch.marks.hasAny() {
			t.summary.warn("a response counts as right only if it equals the right answer, though Moodle accepts " +
				"alternatives and tolerances; list the quiz's Grades report too, for its own marks")
		}
	default:
		return
	}
	t.made["correct"] = credit
	if state := t.find("Status", "State"); state >= 0 {
		t.made["correct"] = t.Derive(markColumn, []int{credit, state}, func(cells []string) string {
			if cells[0] == "-" && cells[1] == "Finished" {
				return "0"
			}
			return cells[0]
		})
	}
}

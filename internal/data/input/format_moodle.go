package input

import "regexp"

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
}

// A quiz's Responses report has the first three of these columns for each question, and its Grades report the last.
var (
	moodleQuestion    = regexp.MustCompile(`(?i)^question ?(\d+)$`)
	moodleResponse    = regexp.MustCompile(`(?i)^response ?(\d+)$`)
	moodleRightAnswer = regexp.MustCompile(`(?i)^right ?answer ?(\d+)$`)
	moodleMark        = regexp.MustCompile(`(?i)^q\. ?(\d+) ?/ ?([\d.,]+)$`)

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
	return hasColumnLike(header, moodleResponse) && hasColumns(header, "First name")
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
		"time":    anyOf("Started on", "Started"),
		"correct": {{Column: markColumn, OutOf: outOfColumn}},
	}
}

// moodleQuizLog is either report of a quiz, as an interaction for each question of each attempt.
var moodleQuizLog = preset{
	format:   moodle,
	name:     "a quiz report from Moodle",
	content:  logContent,
	fits:     fitsMoodleQuiz,
	columns:  moodleQuizColumns,
	missing:  moodleUnmarked,
	recode:   map[string]map[string]string{"response": {"-": ""}, "correct_answer": {"-": ""}},
	rules:    moodleTotals,
	patterns: patterns{"response": {moodleResponse}, "correct_answer": {moodleRightAnswer}, markColumn: {moodleMark}},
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
}

package input

import "github.com/edscore-go/edscore/internal/data/richtext"

// Blackboard downloads a test's results "by user", with numbered columns, or "by question and user". Its Question ID is
// only the place at which a student met the question, so a question is known by its wording.

var (
	blackboardStudent  = []Column{{Column: "Username"}, {Columns: []string{"First Name", "Last Name"}}}
	blackboardUnmarked = []string{"Needs Grading"}
	blackboardRecode   = map[string]map[string]string{"text": {"<unanswered>": ""}, "response": {"<unanswered>": ""}}
)

func blackboardPreset(rows content, header ...string) preset {
	return preset{
		format:  blackboard,
		name:    "a test's results from Blackboard",
		content: rows,
		fits:    func(names []string) bool { return hasColumns(names, header...) },
		columns: fixed(map[string][]Column{
			"student":  blackboardStudent,
			"text":     anyOf("Answer"),
			"response": anyOf("Answer"),
			"score":    {{FirstOf: []string{"Manual Score", "Auto Score"}}},
			"correct":  {{FirstOf: []string{"Manual Score", "Auto Score"}, OutOf: "Possible Points"}},
		}),
		missing: blackboardUnmarked,
		recode:  blackboardRecode,
		after: func(t *boundTable, sch schema) {
			creditMarks(t, sch)
			if wording := t.find("Question"); wording >= 0 {
				name := func(cells []string) string { return richtext.Line(cells[0]) }
				t.made[rows.questionRole()] = t.Derive("Question", []int{wording}, name)
			}
		},
	}
}

func blackboardByUser(rows content, roles ...string) preset {
	p := blackboardPreset(rows, "Question ID 1", "Answer 1", "Possible Points 1")
	p.patterns = starred(append(roles, "question", "Question *", slotColumn, "Question ID *")...)
	return p
}

var (
	blackboardAnswers = blackboardByUser(
		answerContent,
		"text",
		"Answer *",
		"score",
		"Manual Score *",
		standIn("score", 1),
		"Auto Score *",
		outOfColumn,
		"Possible Points *",
	)
	blackboardLog = blackboardByUser(logContent,
		"response", "Answer *", markColumn, "Manual Score *", standIn(markColumn, 1), "Auto Score *",
		outOfColumn, "Possible Points *")

	blackboardLongAnswers = blackboardPreset(answerContent, "Question ID", "Answer", "Possible Points")
	blackboardLongLog     = blackboardPreset(logContent, "Question ID", "Answer", "Possible Points")
)

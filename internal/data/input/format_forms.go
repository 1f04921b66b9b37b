package input

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/data/table"
)

// form is a wide table in which a question's wording is the name of its column. Its marks, if any, come next.
type form struct {
	// question matches such a name, and has the wording as its group. other matches those of them that are no
	// questions.
	question, other *regexp.Regexp
	// mark matches the name of a column of marks. Any group of it is the most points.
	mark *regexp.Regexp
}

// canvasAnswers is the Student Analysis of a classic quiz.
var canvasAnswers = preset{
	format:  canvas,
	name:    "a quiz's student analysis from Canvas",
	content: answerContent,
	fits:    func(header []string) bool { return hasColumns(header, "submitted", "n correct", "n incorrect") },
	columns: fixed(map[string][]Column{"student": anyOf("id", "name"), "time": anyOf("submitted")}),
	form: &form{
		question: regexp.MustCompile(`(?s)^\d+: *(.*)$`),
		mark:     regexp.MustCompile(`^([\d.,]+)$`),
	},
}

// googleAnswers is the download of a form's responses.
var googleAnswers = preset{
	format:  googleForms,
	name:    "responses from Google Forms",
	content: answerContent,
	fits: func(header []string) bool {
		isAsked := func(name string) bool { return strings.HasSuffix(name, "?") || len(strings.Fields(name)) > 4 }
		return hasColumnLike(header, googleMark) ||
			len(header) > 0 && header[0] == "Timestamp" && slices.ContainsFunc(header, isAsked)
	},
	columns: fixed(map[string][]Column{"student": anyOf("Username", "Email Address"), "time": anyOf("Timestamp")}),
	form: &form{
		question: everyName,
		other:    regexp.MustCompile(`(?is)^(?:Timestamp|Total score|Score|.* \[(?:Score|Feedback)\])$`),
		mark:     googleMark,
	},
}

var googleMark = regexp.MustCompile(` \[Score\]$`)

// microsoftAnswers is a form's responses, as they open in Excel.
var microsoftAnswers = preset{
	format:  microsoftForms,
	name:    "responses from Microsoft Forms",
	content: answerContent,
	fits:    func(header []string) bool { return hasColumns(header, "ID", "Start time", "Completion time") },
	columns: fixed(map[string][]Column{"student": anyOf("Email")}),
	recode:  map[string]map[string]string{"student": {"anonymous": ""}},
	form: &form{
		question: everyName,
		other: regexp.MustCompile(`(?is)^(?:(?:Start|Completion|Last modified|Grade posted) time|Total points|` +
			`Quiz feedback|Language|(?:Points|Feedback) - .*)$`),
		mark: regexp.MustCompile(`^Points - `),
	},
}

// asLog reads a form as an interaction for each question.
func (p preset) asLog() preset {
	p.content = logContent
	p.after = creditMarks
	return p
}

// creditMarks makes the credit of a log's marks. One with no column of its most points has that in its cell.
func creditMarks(t *boundTable, _ schema) {
	mark, hasMarks := t.long[markColumn]
	if !hasMarks {
		return
	}
	t.use(mark)
	t.made["correct"] = mark
	if outOf, has := t.long[outOfColumn]; has {
		t.use(outOf)
		share := func(cells []string) string { return t.share(cells[0], cells[1]) }
		t.made["correct"] = t.DeriveValue(markColumn, []int{mark, outOf}, share)
	}
}

func fixed(columns map[string][]Column) func([]string) map[string][]Column {
	return func([]string) map[string][]Column { return columns }
}

// questions finds those in a header. Each is named by its wording, which is numbered if it repeats.
func (f *form) questions(header []string, rows content, reserved map[int]bool) (questions []question) {
	textRole, markRole := "text", "score"
	if rows == logContent {
		textRole, markRole = "response", markColumn
	}
	met := map[string]int{}
	for col, name := range header {
		groups := f.question.FindStringSubmatch(name)
		if groups == nil || reserved[col] || f.other != nil && f.other.MatchString(name) || IsPersonal(groups[1]) {
			continue
		}
		wording := cmp.Or(richtext.Line(groups[1]), name)
		q := question{name: wording, cells: map[string]table.Cell{textRole: {Column: col}}}
		if met[wording]++; met[wording] > 1 {
			q.name = fmt.Sprintf("%s (%d)", wording, met[wording])
		}
		if rows == answerContent {
			q.cells["question"] = table.Cell{Column: -1, Text: wording}
		}
		if col+1 < len(header) && f.mark.MatchString(header[col+1]) {
			q.cells[markRole] = table.Cell{Column: col + 1}
			if most := f.mark.FindStringSubmatch(header[col+1]); len(most) > 1 && rows == logContent {
				q.cells[outOfColumn] = table.Cell{Column: -1, Text: most[1]}
			}
		}
		questions = append(questions, q)
	}
	return questions
}

// personal matches the ways in which a form or a table asks who a student is.
var personal = regexp.MustCompile(`(?i)^(?:(?:please )?(?:what(?: is|'s)|enter|type|write) )?` +
	`(?:(?:your|the|students?|student's|pupil|parent|guardian|school|first|last|full|given|family|and|home|e-?mail)\b ?)*` +
	`(?:(?:sur|user|first|last|full)?name|e-?mail|address|id|sid|id number|(?:student|phone|roll) (?:number|no)|` +
	`phone|date of birth|class|section|period)(?: ?\(.*\))?[ ?:.*\d]*$`)

// IsPersonal says whether a column's name is that of a student's name, address or id. Such a column is never an answer.
func IsPersonal(name string) bool { return personal.MatchString(strings.ReplaceAll(name, "_", " ")) }

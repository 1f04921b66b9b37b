package draft

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
)

// usualNames has the folded names that exports give each role, likeliest first. One with a ~ may be part of a name.
var usualNames = map[string]string{
	"student": "studentid userid idstudent user learner learnerid pupil candidate sisuserid uid emailaddress email " +
		"username ~studentid ~userid ~student ~learner idnumber id fullname name",
	"exercise": "exerciseid questionid problemid itemid contentid taskid qid assessmentid question problem item task " +
		"activity ~exercise ~question ~problem ~item",
	"correct":        "iscorrect answeredcorrectly correctness outcome success right result credit score points mark",
	"response":       "useranswer studentanswer answer choice option selected selectedoption",
	"correct_answer": "key answerkey rightanswer correctoption correctresponse",
	"time":           "timestamp datetime starttime createdat answeredat submittedat ~timestamp date",
	"elapsed_time":   "elapsed duration responsetime timetaken timespent latency msfirstresponse ~elapsed ~duration",
	"part":           "skill skillid skillname topic kc category tag",
	"taken_at":       "testdate examdate date datetime timestamp time",
	"score": "score1 rater1 humanscore finalscore examscore posttest final exam grade mark ~coursetotal total points " +
		"label rating ~score ~grade ~final ~exam ~total ~mark",
	"second_score": "score2 rater2 secondrater",
	"text": "answer response essay studentanswer essaytext answertext responsetext resultresponse " +
		"~response ~answer ~essay",
	"item":      "itemid questionid promptid essayset prompt question task",
	"id":        "answerid responseid essayid",
	"question":  "questiontext prompt",
	"reference": "referenceanswer modelanswer",
}

// named gives the first column that has no role yet, that suits, and that has the role's name or a usual one.
func (s *sample) named(role string, suits func(*column) bool) *column {
	for _, name := range append([]string{table.Fold(role)}, strings.Fields(usualNames[role])...) {
		part, isPart := strings.CutPrefix(name, "~")
		found := s.first(func(c *column) bool {
			return (c.folded == name || isPart && strings.Contains(c.folded, part)) && suits(c)
		})
		if found != nil {
			return found
		}
	}
	return nil
}

// first gives the first column that has values and no role yet, and that suits.
func (s *sample) first(suits func(*column) bool) *column {
	for _, c := range s.columns {
		if c.role == "" && c.filled > 0 && suits(c) {
			return c
		}
	}
	return nil
}

func (s *sample) all(suits func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool { return c.role != "" || !suits(c) })
}

func (s *sample) has(folded string) *column {
	return s.first(func(c *column) bool { return c.folded == folded })
}

func anything(*column) bool { return true }

func isID(c *column) bool { return !c.isDate() && !c.isProse() }

func isResult(c *column) bool { return c.isCredit() || c.isNumeric() }

// isScore allows a few named levels.
func isScore(c *column) bool {
	const mostLevels = 12
	return c.isNumeric() || len(c.counts) <= mostLevels && c.words < 4*c.filled
}

// mapping writes one table's columns.
type mapping struct {
	*sample
	own     section
	missing []string
	// eitherOrder is set if a column that is read has dates such as 02/11/2015.
	eitherOrder bool
}

// give gives a role to a column, unless that is nil. details are further keys of the role, such as its unit.
func (m *mapping) give(role string, c *column, details map[string]any) {
	if c == nil {
		return
	}
	c.role = role
	m.eitherOrder = m.eitherOrder || c.eitherOrder
	comment := "guess"
	if c.folded == table.Fold(role) && details == nil {
		comment = ""
	}
	if details == nil {
		m.own.section("columns").set(role, c.name, comment)
		return
	}
	details["column"] = c.name
	m.own.section("columns").set(role, details, comment)
}

// giveNumbers is give for a column in which words among numbers would be refused.
func (m *mapping) giveNumbers(role string, c *column, details map[string]any) {
	if c != nil {
		m.missing = append(m.missing, c.unknowns()...)
	}
	m.give(role, c, details)
}

// finish writes what the columns that were given roles need, and lists the others.
func (m *mapping) finish() {
	if len(m.missing) > 0 {
		slices.Sort(m.missing)
		m.own.set("missing", slices.Compact(m.missing), `guess: these mean "unknown"`)
	}
	m.writeDates()
	var unused []string
	for _, c := range m.all(anything) {
		unused = append(unused, c.name)
	}
	const mostListed = 12
	if len(unused) > mostListed {
		unused = append(unused[:mostListed], "and more")
	}
	if len(unused) > 0 {
		m.own.noteFirst("Not used: " + strings.Join(unused, ", "))
	}
}

func (m *mapping) writeDates() {
	if m.eitherOrder {
		m.own.set("dates", "day-first", "guess: or month-first")
	}
}

// useFormat leaves the columns to a format.
func (m *mapping) useFormat(format, comment string) {
	m.own.set("format", format, comment)
	m.eitherOrder = slices.ContainsFunc(m.columns, func(c *column) bool { return c.eitherOrder })
	m.writeDates()
}

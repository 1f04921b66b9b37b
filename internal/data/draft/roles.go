package draft

import (
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/lists"
)

// usualNames has the folded names that exports give each role, likeliest first. One with a ~ may be part of a name.
var usualNames = map[string]string{
	"student": "studentid userid idstudent user learner learnerid pupil candidate sisuserid uid emailaddress email " +
		"username ~studentid ~userid ~student ~learner idnumber id fullname name",
	"exercise": "exerciseid questionid problemid itemid contentid taskid qid assessmentid question problem item task " +
		"activity eventcontext resource page idsite url ~exercise ~question ~problem ~item ~resource",
	"correct":        "iscorrect answeredcorrectly correctness outcome success right result credit score points mark",
	"response":       "useranswer studentanswer answer choice option selected selectedoption",
	"correct_answer": "key answerkey rightanswer correctoption correctresponse",
	"time":           "timestamp datetime starttime createdat answeredat submittedat timecreated ~timestamp date day",
	"order":          "orderid",
	"elapsed_time":   "elapsed duration responsetime timetaken timespent latency msfirstresponse ~elapsed ~duration",
	"part":           "skill skillid skillname topic kc category tag",
	"action":         "event eventname eventtype activitytype type verb",
	"wording":        "questiontext problemtext exercisetext text stem prompt",
	"taken_at":       "testdate examdate date datetime timestamp time day",
	"term":           "semester cohort",
	"score": "score1 rater1 humanscore finalscore examscore posttest final exam grade mark ~coursetotal total points " +
		"label rating ~score ~grade ~final ~exam ~total ~mark",
	"outcome":      "atrisk passed pass failed fail dropout droppedout withdrawn withdrew completed ~risk ~pass ~drop",
	"second_score": "score2 rater2 secondrater",
	"text": "answer response essay studentanswer essaytext answertext responsetext resultresponse " +
		"~response ~answer ~essay",
	"item":      "itemid questionid promptid essayset problemname prompt question task",
	"id":        "answerid responseid essayid submissionid",
	"question":  "questiontext prompt",
	"reference": "referenceanswer modelanswer",
}

// namedFor gives the first column that has no role yet, that suits, and that has the role's name or a usual one.
func (s *sample) namedFor(role string, suits func(*column) bool) *column {
	for _, name := range append([]string{table.Fold(role)}, strings.Fields(usualNames[role])...) {
		part, isPart := strings.CutPrefix(name, "~")
		found := s.first(func(c *column) bool {
			matches := c.folded == name || (isPart && strings.Contains(c.folded, part) && !isComment(c))
			return matches && suits(c)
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

// all gives the columns that have no role yet, and that suit.
func (s *sample) all(suits func(*column) bool) []*column {
	return lists.Filter(s.columns, func(c *column) bool { return c.role == "" && suits(c) })
}

func (s *sample) withName(folded string) *column {
	return s.first(func(c *column) bool { return c.folded == folded })
}

func (s *sample) withRole(role string) *column {
	if i := slices.IndexFunc(s.columns, func(c *column) bool { return c.role == role }); i >= 0 {
		return s.columns[i]
	}
	return nil
}

func anything(*column) bool { return true }

func isID(c *column) bool { return !c.isDate() && !c.isProse() }

func isResult(c *column) bool { return c.isCredit() || c.isNumeric() }

// isScore allows a few named levels.
func isScore(c *column) bool {
	const mostLevels = 12
	return c.isNumeric() || (len(c.counts) <= mostLevels && !c.hasSentences())
}

// isComment is for a column such as Remarks or Grade comment, whose name has a role's in it.
func isComment(c *column) bool {
	return strings.Contains(c.folded, "remark") || strings.Contains(c.folded, "comment")
}

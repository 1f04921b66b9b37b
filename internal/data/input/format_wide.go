package input

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// patterns has, for each role that a wide table has a column of for every question, the ways that those are named.
// A pattern's first group is the question's name.
type patterns map[string][]*regexp.Regexp

// An unpivoted table may have columns that are no roles. markColumn has a question's points. outOfColumn has the most
// points that it gives, from a column or from the second group of the mark's pattern. slotColumn only numbers it.
const (
	markColumn  = "mark"
	outOfColumn = "out of"
	slotColumn  = "slot"
)

// standIn is the key in [patterns] of the columns that are read for a role where the earlier ones are empty.
func standIn(role string, rank int) string { return fmt.Sprint(role, "#", rank) }

// starred takes pairs of a role and a name that has a * for the question.
func starred(pairs ...string) patterns {
	p := patterns{}
	for pair := range slices.Chunk(pairs, 2) {
		p[pair[0]] = append(p[pair[0]], compilePattern(pair[1], false))
	}
	return p
}

var (
	everyName    = regexp.MustCompile(`(?s)^(.+)$`)
	numberedName = regexp.MustCompile(`(?s)^(.*\d.*)$`)
)

// gradescopeLog is a course's grades, with a few columns for each assignment.
var gradescopeLog = preset{
	format:  wide,
	name:    "a gradebook from Gradescope",
	content: logContent,
	fits: func(header []string) bool {
		return slices.ContainsFunc(header, func(name string) bool { return strings.HasSuffix(name, " - Max Points") })
	},
	columns:  fixed(map[string][]Column{"student": anyOf("Email", "SID")}),
	patterns: starred(markColumn, "*", outOfColumn, "* - Max Points", "time", "* - Submission Time"),
	after:    creditMarks,
}

// wideLog has a row for each student, and a column for each exercise.
var wideLog = preset{
	format:   wide,
	name:     "a table with a column for each exercise",
	content:  logContent,
	fits:     hasNumberedColumns,
	patterns: patterns{}, // see exercisePatterns
}

// wideAnswers has a row for each student, and a text and a score for each question.
var wideAnswers = preset{
	format:  wide,
	name:    "a table with columns for each question",
	content: answerContent,
	fits: func(header []string) bool {
		return hasColumnLike(header, wideText[0]) || hasColumnLike(header, wideText[1])
	},
	missing:  moodleUnmarked,
	patterns: patterns{"text": wideText, "score": append(numbered("score|mark|grade|points"), moodleMark)},
}

var wideText = numbered("response|answer|text|essay")

// numbered matches names such as "Answer 2" and "q2_answer".
func numbered(words string) []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(?:` + words + `)[ _.-]*(q?\d\w*)$`),
		regexp.MustCompile(`(?i)^(.*\d[a-z]?)[ _.-]+(?:` + words + `)$`),
	}
}

var digits = regexp.MustCompile(`\d+`)

// hasNumberedColumns says whether most of a header's names, and at least three, differ only in their numbers.
func hasNumberedColumns(header []string) bool {
	alike := map[string]int{}
	for _, name := range header {
		stem := digits.ReplaceAllString(name, "0")
		alike[stem]++
		if name != "" && alike[stem] >= 3 && 2*alike[stem] > len(header) {
			return true
		}
	}
	return false
}

// isPattern says whether a role's mapping stands for a column of each question. A list of them does too.
func (d Data) isPattern(role string) bool {
	if d.Format != wide && d.Format != moodle {
		return false
	}
	c := d.Columns[role]
	if len(c.Columns) > 0 && (role == "correct" || role == "response" || role == "text") {
		return true
	}
	return slices.ContainsFunc(c.names(), func(name string) bool { return strings.Contains(name, "*") })
}

// cutPatterns takes the names that are patterns out of d.Columns. In a log that has just one such role,
// an exercise is named as its column is. Otherwise a question's name is what the first * stands for.
func (d Data) cutPatterns() (Data, patterns) {
	roles := slices.DeleteFunc(sortedKeys(d.Columns), func(role string) bool { return !d.isPattern(role) })
	found := patterns{}
	columns := maps.Clone(d.Columns)
	for _, role := range roles {
		c := columns[role]
		useWholeName := len(roles) == 1 && contentOf(d.table) == logContent
		if strings.Contains(c.OutOf, "*") {
			found[outOfColumn] = append(found[outOfColumn], compilePattern(c.OutOf, false))
			useWholeName = strings.HasPrefix(c.OutOf, "*") &&
				strings.HasSuffix(c.Column, "*") // HW*, and * - Max Points
			c.OutOf = outOfColumn
		}
		for i, name := range c.names() {
			key := role
			if len(c.FirstOf) > 0 && i > 0 {
				key = standIn(role, i)
			}
			found[key] = append(found[key], compilePattern(name, useWholeName && len(c.FirstOf) == 0))
		}
		columns[role] = Column{Unit: c.Unit, OutOf: c.OutOf}
		if columns[role].isOff() {
			delete(columns, role)
		}
	}
	d.Columns = columns
	return d, found
}

// compilePattern turns a column's name with * in it into an expression whose first group is the question's name.
func compilePattern(name string, useWholeName bool) *regexp.Regexp {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
	expression := strings.ReplaceAll(literal, `\*`, `(.+?)`)
	if useWholeName || !strings.Contains(name, "*") {
		expression = "(" + expression + ")"
	}
	return regexp.MustCompile(`(?is)^` + expression + `$`)
}

// match finds the role whose pattern fits a column's name, and gives the pattern's groups, or nil. Of several patterns
// it takes the one that leaves the shortest name of a question, so that "* score" takes q1 score from "*".
func (p patterns) match(name string) (role string, groups []string) {
	for _, candidate := range sortedKeys(p) {
		for _, pattern := range p[candidate] {
			m := pattern.FindStringSubmatch(name)
			if m != nil && (groups == nil || len(m[1]) < len(groups[1])) {
				role = candidate
				groups = m
			}
		}
	}
	return role, groups
}

package draft

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/text/language"
)

var testName = regexp.MustCompile(`(?i)(^|[^a-z])test([^a-z]|$)`)

func (d drafter) writeAnswers(file section) {
	file.set("kind", "sciedbert", "scores written answers")
	file.set("seed", 1, "")
	d.writeBase(file)
	var train, test []*sample
	for _, s := range d.tables[scoredAnswers] {
		if testName.MatchString(filepath.Base(s.path)) && !s.isMoodleQuiz() {
			test = append(test, s)
		} else {
			train = append(train, s)
		}
	}
	if len(train) == 0 {
		train = test
		test = nil
	}
	if len(train) > 0 {
		// A quiz's Grades report looks like a log, and has the marks of its Responses report.
		grades := lists.Filter(d.tables[interactions], (*sample).isMoodleQuiz)
		d.writeTexts(file.child("data"), "train", append(train, grades...))
	}
	if len(test) > 0 {
		d.writeTexts(file.child("data"), "test", test)
		file.child("data").child("test").node.Content[1].LineComment = `guess: its name has "test" in it`
	}
	// Ideas are found in answers. Documents, or answers with no scores beside them, can only be pre-trained on.
	isDocument := func(s *sample) bool { return len(s.columns) == 0 }
	documents := lists.Filter(d.tables[unscoredText], isDocument)
	unscored := slices.DeleteFunc(slices.Clone(d.tables[unscoredText]), isDocument)
	if len(train) == 0 {
		documents = d.tables[unscoredText]
	} else if len(unscored) > 0 {
		d.writeTexts(file.child("data"), "unscored", unscored)
	}
	if len(documents) > 0 {
		stage := newSection()
		stage.set("objective", "mlm", "first learns the words of your texts")
		d.writeTexts(stage, "corpus", documents)
		file.add("pretrain", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{stage.node}})
	}
}

// writeBase chooses a base that reads the answers' language.
func (d drafter) writeBase(file section) {
	var texts []string
	for _, s := range slices.Concat(d.tables[scoredAnswers], d.tables[unscoredText]) {
		for _, c := range s.all((*column).isProse) {
			for text := range c.counts {
				texts = append(texts, richtext.Plain(text))
			}
		}
		if c := s.withName("text"); c != nil && !c.isProse() {
			texts = slices.AppendSeq(texts, maps.Keys(c.counts))
		}
	}
	base := language.BaseFor(texts)
	comment := "small enough for a CPU"
	if base == language.MultilingualBase {
		comment = "guess: the answers are not in English"
	}
	file.set("base", base, comment)
}

func (d drafter) writeTexts(parent section, key string, samples []*sample) {
	m := &mapping{sample: samples[0], section: d.table(parent, key, samples)}
	m.writeTexts(samples, key == "corpus" || key == "unscored")
}

func (m *mapping) writeTexts(samples []*sample, unscored bool) {
	switch {
	case len(m.columns) == 0:
		return // documents have no columns to map
	case m.answersFormat != "" && m.answersFormat != "wide":
		m.section.set("format", m.answersFormat, guessedFormat)
		quizzes := lists.Filter(samples, (*sample).isMoodleAnswers)
		if len(quizzes) > 1 {
			m.section.child("columns").set("item", []string{"file", "item"}, "guess: each file is a quiz")
		}
	case m.answersFormat == "wide" && m.withName("text") == nil:
		m.section.set("format", "wide", "guess: columns for each question")
	default:
		m.writeColumns(unscored)
	}
}

// writeColumns maps a table of answers that is no known export.
func (m *mapping) writeColumns(unscored bool) {
	texts, scores, isWide := m.findPairs()
	if !isWide {
		m.writeLongAnswers(unscored)
		return
	}
	m.section.set("format", "wide", "guess: columns for each question")
	var named any = texts
	if texts == "*" { // which would take in every other column
		named = namesOf(m.all((*column).isProse))
	}
	m.section.child("columns").set("text", named, "guess")
	m.section.child("columns").set("score", scores, "guess")
}

func (m *mapping) writeLongAnswers(unscored bool) {
	text := cmp.Or(m.withName("text"), m.namedFor("text", (*column).isProse), m.first((*column).isProse))
	m.assign("text", text, nil)
	mayBeItem := func(c *column) bool { return !c.hasSentences() && (c.repeats() || c.folded == "item") }
	item := m.namedFor("item", mayBeItem)
	m.assign("item", item, nil)
	if item == nil && len(m.sheets) > 1 {
		m.section.child("columns").set("item", "sheet", "guess: a sheet for each question")
	}
	if !unscored {
		m.assign("id", m.namedFor("id", anything), nil)
		m.assignNumeric("score", m.namedFor("score", isScore), nil)
		m.writeCriteria()
		m.assignNumeric("second_score", m.namedFor("second_score", isScore), nil)
		m.assign("question", m.namedFor("question", (*column).hasSentences), nil)
		m.assign("reference", m.namedFor("reference", anything), nil)
		m.assign("group", m.namedFor("group", anything), nil)
	}
	m.finish()
}

func (m *mapping) writeCriteria() {
	criteria := m.criteria()
	for _, c := range criteria {
		c.role = "score"
		m.missing = append(m.missing, c.unknowns()...)
	}
	if len(criteria) > 0 {
		m.section.child("columns").set("score", namesOf(criteria), "guess: the criteria of a rubric")
	}
}

// findPairs recognises a wide table whose texts and scores are named alike, such as glass_answer and glass_score.
// It gives the patterns of their names, such as *_answer and *_score.
func (s *sample) findPairs() (texts, scores string, found bool) {
	names := namesOf(s.all((*column).isProse))
	if len(names) < 2 {
		return "", "", false
	}
	prefix, suffix := commonEnds(names)
	question := func(name string) string { return name[len(prefix) : len(name)-len(suffix)] }
	for _, c := range s.all((*column).isNumeric) {
		before, after, hasQuestion := strings.Cut(c.name, question(names[0]))
		lacksScore := func(name string) bool {
			return s.first(func(score *column) bool { return score.name == before+question(name)+after }) == nil
		}
		if hasQuestion && !slices.ContainsFunc(names, lacksScore) {
			return prefix + "*" + suffix, before + "*" + after, true
		}
	}
	return "", "", false
}

// commonEnds gives the beginning and the end that all the names share, leaving each something in between.
// Neither cuts a word or a number in two.
func commonEnds(names []string) (prefix, suffix string) {
	pieces := make([][]string, len(names))
	shortest := len(names[0])
	for i, name := range names {
		pieces[i] = piece.FindAllString(name, -1)
		shortest = min(shortest, len(pieces[i]))
	}
	// Each name keeps at least one piece of its own.
	front := sharedPieces(pieces, shortest-1)
	prefix = strings.Join(pieces[0][:front], "")
	for _, parts := range pieces {
		slices.Reverse(parts)
	}
	back := sharedPieces(pieces, shortest-1-front)
	ending := pieces[0][:back]
	slices.Reverse(ending)
	return prefix, strings.Join(ending, "")
}

// sharedPieces counts the first pieces that all the lists have in common, up to a limit.
func sharedPieces(all [][]string, limit int) int {
	for i := range limit {
		differs := func(list []string) bool { return list[i] != all[0][i] }
		if slices.ContainsFunc(all, differs) {
			return i
		}
	}
	return max(limit, 0)
}

// piece is a word, a number or one other character.
var piece = regexp.MustCompile(`(?s)\pL+|\d+|.`)

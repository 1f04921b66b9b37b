package draft

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var testName = regexp.MustCompile(`(?i)(^|[^a-z])test([^a-z]|$)`)

func (d drafter) writeAnswers(file section) {
	file.set("kind", "sciedbert", "scores written answers")
	file.set("seed", 1, "")
	file.set("base", "sentence-transformers/all-MiniLM-L6-v2", "small enough for a CPU")
	var train, test []*sample
	for _, s := range d.tables[scoredAnswers] {
		if testName.MatchString(filepath.Base(s.path)) && !s.isMoodleQuiz() {
			test = append(test, s)
		} else {
			train = append(train, s)
		}
	}
	if len(train) == 0 {
		train, test = test, nil
	}
	if len(train) > 0 {
		// A quiz's Grades report looks like a log, and has the marks of its Responses report.
		grades := slices.DeleteFunc(
			slices.Clone(d.tables[interactions]),
			func(s *sample) bool { return !s.isMoodleQuiz() },
		)
		d.writeTexts(file.section("data"), "train", append(train, grades...))
	}
	if len(test) > 0 {
		d.writeTexts(file.section("data"), "test", test)
	}
	stage := newSection()
	stage.set("objective", "mlm", "first learns the words of your answers")
	if unscored := d.tables[unscoredText]; len(unscored) > 0 {
		d.writeTexts(stage, "corpus", unscored)
	}
	file.add("pretrain", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{stage.node}})
}

func (d drafter) writeTexts(parent section, key string, samples []*sample) {
	m := &mapping{sample: samples[0], own: d.table(parent, key, samples)}
	switch {
	case len(m.columns) == 0:
	case m.asAnswers != "" && m.asAnswers != "wide":
		m.own.set("format", m.asAnswers, "")
		quizzes := slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return !s.isMoodleAnswers() })
		if len(quizzes) > 1 {
			m.own.section("columns").set("item", []string{"file", "item"}, "guess: each file is a quiz")
		}
	case m.asAnswers == "wide" && m.has("text") == nil:
		m.own.set("format", "wide", "guess: columns for each question")
	case !m.writePairs():
		m.writeLongAnswers(key == "corpus")
	}
}

func (m *mapping) writeLongAnswers(unscored bool) {
	text := cmp.Or(m.has("text"), m.named("text", (*column).isProse), m.first((*column).isProse))
	m.give("text", text, nil)
	isSentence := func(c *column) bool { return c.words >= 4*c.filled }
	item := m.named("item", func(c *column) bool { return !isSentence(c) && (m.repeats(c) || c.folded == "item") })
	m.give("item", item, nil)
	if item == nil && len(m.sheets) > 1 {
		m.own.section("columns").set("item", "sheet", "guess: a sheet for each question")
	}
	if !unscored {
		m.give("id", m.named("id", anything), nil)
		m.giveNumbers("score", m.named("score", isScore), nil)
		m.giveNumbers("second_score", m.named("second_score", isScore), nil)
		m.give("question", m.named("question", isSentence), nil)
		m.give("reference", m.named("reference", anything), nil)
		m.give("group", m.named("group", anything), nil)
	}
	m.finish()
}

// writePairs is for a wide table whose texts and scores are named alike, such as glass_answer and glass_score.
// It says whether the table is one.
func (m *mapping) writePairs() bool {
	var names []string
	for _, c := range m.all((*column).isProse) {
		names = append(names, c.name)
	}
	if len(names) < 2 {
		return false
	}
	prefix, suffix := commonEnds(names)
	question := func(name string) string { return name[len(prefix) : len(name)-len(suffix)] }
	for _, c := range m.all((*column).isNumeric) {
		before, after, found := strings.Cut(c.name, question(names[0]))
		lacksScore := func(name string) bool {
			return m.first(func(score *column) bool { return score.name == before+question(name)+after }) == nil
		}
		if found && !slices.ContainsFunc(names, lacksScore) {
			m.own.set("format", "wide", "guess: columns for each question")
			m.own.section("columns").set("text", prefix+"*"+suffix, "guess")
			m.own.section("columns").set("score", before+"*"+after, "guess")
			return true
		}
	}
	return false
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
	shared := func(at func(parts []string) string) bool {
		return !slices.ContainsFunc(pieces, func(parts []string) bool { return at(parts) != at(pieces[0]) })
	}
	front, back := 0, 1
	last := func(parts []string) string { return parts[len(parts)-back] }
	for ; front < shortest-1 && shared(func(parts []string) string { return parts[front] }); front++ {
		prefix += pieces[0][front]
	}
	for ; front+back < shortest && shared(last); back++ {
		suffix = last(pieces[0]) + suffix
	}
	return prefix, suffix
}

// piece is a word, a number or one other character.
var piece = regexp.MustCompile(`(?s)\pL+|\d+|.`)

package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/settings"
	"github.com/edscore-go/edscore/internal/lists"
)

// Preview is the start of a table, with guesses at how to read it.
type Preview struct {
	Columns []string
	Rows    [][]string
	// Sheets lists those of a workbook that has several.
	Sheets  []string
	Guessed input.Data
}

// Peek previews a file as an experiment's train, log or scores. The sheet may be empty, for the first. A column whose
// cells are among the items is taken to name them.
func Peek(ctx context.Context, path, key, sheet string, items []string) (p Preview, err error) {
	samples, err := sampleTables(ctx, path, "")
	if err != nil {
		return p, err
	}
	s := samples[0]
	for _, other := range samples {
		p.Sheets = append(p.Sheets, other.sheets...)
	}
	if len(p.Sheets) > 0 {
		if s, err = readSample(ctx, path, s.encoding, []string{cmp.Or(sheet, p.Sheets[0])}); err != nil {
			return p, err
		}
	}
	if len(s.columns) == 0 {
		return p, fmt.Errorf("%s: it is a document, and not a table with columns", path)
	}
	const shownRows = 5
	p.Columns = namesOf(s.columns)
	for _, row := range s.rows[:min(len(s.rows), shownRows)] {
		p.Rows = append(p.Rows, lists.Map(s.columns, func(c *column) string { return row[c.index] }))
	}
	m := &mapping{sample: s, section: drafter{}.table(newSection(), key, []*sample{s})}
	switch key {
	case "train":
		m.guessAnswers(items)
	case "log":
		m.writeLog(1)
	case "scores":
		m.writeScores(nil, true)
	default:
		return p, errors.New("the table is none of train, log and scores")
	}
	p.Guessed, err = m.decode(key)
	return p, err
}

// guessAnswers is for answers that are to be scored, which may be short, and have their students' names beside them.
func (m *mapping) guessAnswers(items []string) {
	namesItems := func(c *column) bool {
		isItem := func(cell string) bool {
			return slices.ContainsFunc(items, func(item string) bool { return strings.EqualFold(item, cell) })
		}
		return len(c.numbers) == 0 && 2*len(lists.Filter(slices.Collect(maps.Keys(c.counts)), isItem)) > len(c.counts)
	}
	if m.answersFormat != "" && m.withName("text") == nil {
		m.writeTexts([]*sample{m.sample}, false)
		return
	}
	m.assign("item", m.first(namesItems), nil)
	m.assign("text", cmp.Or(m.withName("text"), m.namedFor("text", (*column).isProse), m.first((*column).isProse)), nil)
	if m.withRole("text") == nil {
		m.assign("text", m.namedFor("text", anything), nil)
	}
	m.assign("student", m.namedFor("student", isID), nil)
	if m.withRole("item") == nil {
		m.assign("item", m.namedFor("item", func(c *column) bool { return !c.hasSentences() || c.repeats() }), nil)
	}
	m.assign("question", m.namedFor("question", (*column).hasSentences), nil)
	m.assign("reference", m.namedFor("reference", anything), nil)
}

// decode returns the settings that have been written.
func (m *mapping) decode(key string) (input.Data, error) {
	file := newSection()
	file.add(key, m.section.node)
	text, err := file.text("")
	if err != nil {
		return input.Data{}, err
	}
	doc, err := settings.Parse("guesses", text, nil)
	if err != nil {
		return input.Data{}, err
	}
	var d input.Data
	err = doc.Decode(&d)
	return d.Tables[key], err
}

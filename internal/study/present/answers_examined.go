package present

import (
	"fmt"
	"strconv"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// junkSections has one, if the model was tried on junk.
func (v answerView) junkSections() []report.Section {
	const longest = 200
	if len(v.Probes) == 0 {
		return nil
	}
	table := report.Table{Columns: []string{
		"Junk", "Answers", "Lost the credit", "Sent to a person", "Passed with credit", "One that passed",
	}}
	for _, p := range v.Probes {
		if p.Count() == 0 {
			continue
		}
		example, _ := shorten(p.Example, longest)
		table.Rows = append(table.Rows, []string{
			p.Title,
			strconv.Itoa(p.Count()),
			percent(p.Share(p.Denied)),
			percent(p.Share(p.Flagged)),
			percent(p.Share(p.Passed)),
			example,
		})
	}
	return []report.Section{
		{
			Heading: "Junk",
			Text: "The saved model was given made-up junk for your own items, " +
				"and answers with full credit whose meaning was changed. " +
				"What passed would have earned credit with no person looking. " +
				"The probes are written for English answers, " +
				"and a student who sets out to fool the model will find others. " +
				"The check for a student in distress finds only plain English, and is no safeguarding system.",
			Tables: []report.Table{table},
		},
	}
}

func (v answerView) mistakeSection() report.Section {
	const heading = "The most confident mistakes"
	const longest = 600
	if len(v.Mistakes) == 0 {
		text := "The saved model agreed with the rater on every answer that it was tested on."
		return report.Section{Heading: heading, Text: text}
	}
	table := report.Table{
		Columns: []string{"Id", "Item", "Rater", "Second rater", "Model", "Confidence", "Answer"},
		Marks:   map[int][]report.Mark{},
	}
	for row, m := range v.Mistakes {
		p := m.Model()
		text, kept := shorten(m.Text, longest)
		cells := []string{m.ID, m.Target, m.Truth.Level, m.Second.Level, p.Level, percent(p.Confidence), text}
		table.Rows = append(table.Rows, cells)
		table.Marks[row] = marksOf(m, kept)
	}
	text := "Some may be the rater's. Words with a straight underline raised the model's score most, " +
		"and those with a wavy one lowered it."
	if v.Folds() > 1 {
		text += " The mistakes are of every fold, and only those of the saved one are underlined."
	}
	return report.Section{
		Heading: heading,
		Text:    text + " These are students' own words, so share this report as you would share the answers.",
		Tables:  []report.Table{table},
	}
}

// marksOf marks the spans that moved a score most, up to an offset in the answer.
func marksOf(m evidence.Mistake, end int) []report.Mark {
	const mostMarks = 3
	var marks []report.Mark
	for _, span := range m.Spans[:min(len(m.Spans), mostMarks)] {
		marks = append(marks, report.Mark{
			Start:   span.Start,
			End:     min(span.End, end),
			Against: span.Effect < 0,
			Title:   fmt.Sprintf("%+.2f", span.Effect),
		})
	}
	return marks
}

// shorten cuts a text after so many characters, and returns how many of its bytes it kept.
func shorten(text string, longest int) (short string, kept int) {
	characters := []rune(text)
	if len(characters) <= longest {
		return text, len(text)
	}
	start := string(characters[:longest])
	return start + "…", len(start)
}

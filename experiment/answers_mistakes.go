package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// mistake is a test answer that the model got wrong, with the spans that moved its score.
type mistake struct {
	tested
	spans []score.Span
}

// examineAnswers tries the saved model on junk, and has it explain its mistakes.
func examineAnswers(ctx context.Context, o *outcome, model string, train []sciedbert.Scored) error {
	scorer, err := score.Open(model)
	if err != nil {
		return err
	}
	defer scorer.Close()
	d := o.detail.(answerDetail)
	if d.probes, err = d.runProbes(ctx, scorer, train); err != nil {
		return err
	}
	if d.mistakes, err = d.explainMistakes(ctx, scorer); err != nil {
		return err
	}
	o.detail, o.rows = d, append(o.rows, probeRows(d.probes)...)
	return nil
}

// shippedFold lists the rows of d.tested that the saved model was tested on.
func (d answerDetail) shippedFold() []int {
	return d.where(func(i int) bool { return d.tested[i].Fold == d.tested[0].Fold })
}

func (d answerDetail) explainMistakes(ctx context.Context, scorer *score.Scorer) (mistakes []mistake, err error) {
	const shown = 15
	wrong := slices.DeleteFunc(d.shippedFold(), func(i int) bool { return d.tested[i].exact })
	slices.SortStableFunc(wrong, func(i, j int) int { return cmp.Compare(confidence(d.tested[j]), confidence(d.tested[i])) })
	for _, i := range wrong[:min(len(wrong), shown)] {
		explained, err := scorer.Explain(ctx, []score.Answer{d.tested[i].Answer.Answer})
		if err != nil {
			return nil, err
		}
		mistakes = append(mistakes, mistake{d.tested[i], explained[0].Spans})
	}
	return mistakes, nil
}

func (d answerDetail) mistakeSection() report.Section {
	const longest, mostMarks = 600, 3
	section := report.Section{Heading: "The most confident mistakes", Text: "The saved model agreed with the rater on every answer that it was tested on."}
	if len(d.mistakes) == 0 {
		return section
	}
	table := report.Table{Columns: []string{"Id", "Item", "Rater", "Second rater", "Model", "Confidence", "Answer"}, Marks: map[int][]report.Mark{}}
	for row, m := range d.mistakes {
		a, end := m.Answer, len(m.Answer.Text)
		if text := []rune(a.Text); len(text) > longest {
			a.Text = string(text[:longest])
			end = len(a.Text)
			a.Text += "…"
		}
		table.Rows = append(table.Rows, []string{a.ID, a.Item, a.Score, a.SecondScore, m.Model.Prediction, percent(m.Model.Confidence), a.Text})
		for _, span := range m.spans[:min(len(m.spans), mostMarks)] {
			mark := report.Mark{Start: span.Start, End: min(span.End, end), Against: span.Effect < 0, Title: fmt.Sprintf("%+.2f", span.Effect)}
			table.Marks[row] = append(table.Marks[row], mark)
		}
	}
	section.Tables = []report.Table{table}
	section.Text = "Some may be the rater's. Words with a straight underline raised the model's score most, and those with a wavy one lowered it. " +
		"These are students' own words, so share this report as you would share the answers."
	return section
}

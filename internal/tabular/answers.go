package tabular

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// NeededRoles lists the roles whose columns a file must have, if training had them. A question or a reference is
// needed only if the model doesn't remember it.
func NeededRoles(items []score.Item) []string {
	roles := []string{"item"}
	if slices.ContainsFunc(items, func(it score.Item) bool { return it.Question == "" }) {
		roles = append(roles, "question")
	}
	if slices.ContainsFunc(items, func(it score.Item) bool { return it.References == nil }) {
		roles = append(roles, "reference")
	}
	return roles
}

// MappingFor returns the settings by which a model reads some files, changed by sets. A model that kept questions from
// earlier ones has several. It takes the first under which the files begin with an answer to a question that was
// trained with it. Failing that, and for a pipe, which can't be read twice, it takes the first that may read them.
func MappingFor(ctx context.Context, m *answers.Model, files, sets []string) (input.Data, error) {
	var all, readable []input.Data
	inputs := m.Inputs()
	for _, stored := range inputs {
		data, err := input.ParseMapping(stored, sets)
		if err != nil || len(inputs) == 1 || slices.ContainsFunc(files, table.IsPipe) {
			return data, err
		}
		all = append(all, data)
		for row, err := range input.StreamAnswers(ctx, data, files, input.Kept{}) {
			if err != nil {
				break
			}
			if first := AnswersOf([]input.Answer{row})[0]; bytes.Equal(m.InputFor(first), stored) {
				return data, nil
			}
			readable = append(readable, data)
			break
		}
	}
	return append(readable, all...)[0], nil
}

// AnswersOf returns what a model reads of each row.
func AnswersOf(rows []input.Answer) []score.Answer {
	all := make([]score.Answer, len(rows))
	for i, row := range rows {
		all[i] = score.Answer{
			Item:      row.Item,
			Text:      row.Text,
			Question:  row.Question,
			Reference: score.References(row.References...),
			Markup:    row.Markup,
		}
	}
	return all
}

// Score scores some answers. The results have spans only if explain is set.
func Score(ctx context.Context, scorer *score.Scorer, asked []score.Answer, explain bool) ([]score.Explanation, error) {
	if explain {
		return scorer.Explain(ctx, asked)
	}
	scores, err := scorer.Score(ctx, asked)
	results := make([]score.Explanation, len(scores))
	for i, s := range scores {
		results[i].Score = s
	}
	return results, err
}

// Span is an [score.Span] for other programs. Its offsets count characters, as most languages but Go do.
type Span struct {
	Start  int     `json:"start"`
	End    int     `json:"end"`
	Text   string  `json:"text"`
	Effect float64 `json:"effect"`
}

// SpansOf converts the spans of an explanation.
func SpansOf(e score.Explanation) []Span {
	text, spans := e.Text, e.Spans
	converted := make([]Span, len(spans))
	for i, span := range spans {
		converted[i] = Span{
			Start:  utf8.RuneCountInString(text[:span.Start]),
			End:    utf8.RuneCountInString(text[:span.End]),
			Text:   text[span.Start:span.End],
			Effect: RoundScore(span.Effect),
		}
	}
	return converted
}

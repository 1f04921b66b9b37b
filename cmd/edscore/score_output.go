package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// scoreWriter scores rows, and writes them as CSV.
type scoreWriter struct {
	scorer  *sciedbert.Scorer
	explain bool
	// criteria names those of all the model's rubrics.
	criteria []string
	out      *table.Writer
	started  bool
}

func newScoreWriter(scorer *sciedbert.Scorer, explain bool, out io.Writer) *scoreWriter {
	w := &scoreWriter{scorer: scorer, explain: explain, out: table.NewWriter(out)}
	for _, it := range scorer.Items() {
		for _, criterion := range it.Criteria {
			if !slices.Contains(w.criteria, criterion.Name) {
				w.criteria = append(w.criteria, criterion.Name)
			}
		}
	}
	return w
}

func (w *scoreWriter) header() []any {
	header := []any{"id", "item", "prediction", "confidence", "review", "note"}
	for _, name := range w.criteria {
		header = append(header, "prediction_"+name, "confidence_"+name)
	}
	if w.explain {
		header = append(header, "explanation")
	}
	return header
}

// write begins with the header, the first time that it is called.
func (w *scoreWriter) write(ctx context.Context, rows []input.Answer) error {
	if !w.started {
		w.started = true
		if err := w.out.Write(w.header()...); err != nil {
			return err
		}
	}
	results, err := w.score(ctx, answersOf(rows))
	for i := 0; i < len(results) && err == nil; i++ {
		err = w.out.Write(w.cells(rows[i], results[i])...)
	}
	return errors.Join(err, w.out.Flush())
}

func (w *scoreWriter) score(ctx context.Context, answers []score.Answer) ([]score.Explanation, error) {
	if w.explain {
		return w.scorer.Explain(ctx, answers)
	}
	scores, err := w.scorer.Score(ctx, answers)
	results := make([]score.Explanation, len(scores))
	for i, s := range scores {
		results[i].Score = s
	}
	return results, err
}

func (w *scoreWriter) cells(row input.Answer, result score.Explanation) []any {
	s := result.Score
	cells := []any{row.ID, cmp.Or(row.Item, s.Item), s.Prediction, confidenceCell(s), s.Review, s.Note}
	for _, name := range w.criteria {
		var own score.Score
		if i := slices.IndexFunc(s.Criteria, func(c score.Score) bool { return c.Criterion == name }); i >= 0 {
			own = s.Criteria[i]
		}
		cells = append(cells, own.Prediction, confidenceCell(own))
	}
	if w.explain {
		cells = append(cells, explanationCell(row.Text, result.Spans))
	}
	return cells
}

func confidenceCell(s score.Score) any {
	if s.Prediction == "" {
		return nil
	}
	return math.Round(s.Confidence*1e6) / 1e6
}

// explanationCell lists spans as JSON. Its offsets count characters, as most languages but Go do.
func explanationCell(text string, spans []score.Span) string {
	type entry struct {
		Start  int     `json:"start"`
		End    int     `json:"end"`
		Text   string  `json:"text"`
		Effect float64 `json:"effect"`
	}
	entries := make([]entry, len(spans))
	for i, span := range spans {
		entries[i] = entry{
			Start:  utf8.RuneCountInString(text[:span.Start]),
			End:    utf8.RuneCountInString(text[:span.End]),
			Text:   text[span.Start:span.End],
			Effect: math.Round(span.Effect*1e4) / 1e4,
		}
	}
	encoded, _ := json.Marshal(entries) // effects are finite, so it can't fail
	return string(encoded)
}

package answers

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
)

// maxSpans is the most spans that an answer is cut into. Each costs one scoring, and the whole answer one more.
const maxSpans = 19

// Explanation is a score, with the spans of the answer that moved it.
type Explanation struct {
	Score Score
	// Spans covers every word, and begins with the span whose effect is largest, up or down.
	Spans []Span
}

// Span is a run of whole words of an answer.
type Span struct {
	// Start and End are offsets in bytes, so that the span is Text[Start:End].
	Start, End int
	// Effect is how much lower the expected score is without the span. For labels
	// that have no order, it is how much lower the probability of the predicted one is.
	Effect float64
}

// wordPattern finds words. In a script that has no spaces, each character is one.
var wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Z}\p{Han}\p{Hiragana}\p{Katakana}]+`)

// cut divides a text into spans of about equally many words.
func cut(text string) (spans []Span) {
	words := wordPattern.FindAllStringIndex(text, -1)
	n := min(len(words), maxSpans)
	for i := range n {
		first, last := words[i*len(words)/n], words[(i+1)*len(words)/n-1]
		spans = append(spans, Span{Start: first[0], End: last[1]})
	}
	return spans
}

// Without returns a text that lacks a span, and the spaces before it.
func (s Span) Without(text string) string {
	return strings.TrimRight(text[:s.Start], " ") + text[s.End:]
}

// Explain scores each answer as it is, and without each of its spans in turn.
func (s *Service) Explain(ctx context.Context, answers []Answer) ([]Explanation, error) {
	explanations := make([]Explanation, len(answers))
	for i, a := range answers {
		spans, variants := cut(a.Text), []Answer{a}
		for _, span := range spans {
			variant := a
			variant.Text = span.Without(a.Text)
			variants = append(variants, variant)
		}
		scores, err := s.Score(ctx, variants)
		if err != nil {
			return nil, err
		}
		explanations[i].Score = scores[0]
		if scores[0].Prediction == "" {
			continue
		}
		measure := s.model.measureOf(a, scores[0])
		for j := range spans {
			spans[j].Effect = measure(scores[0]) - measure(scores[j+1])
		}
		slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
		explanations[i].Spans = spans
	}
	return explanations, nil
}

// measureOf returns the number whose changes are an answer's effects.
func (m *Model) measureOf(a Answer, whole Score) func(Score) float64 {
	scale := m.ScaleOf(a)
	return func(s Score) (expected float64) {
		if !scale.Ordered() {
			return s.Probabilities[scale.Level(whole.Prediction)].P
		}
		for level, p := range s.Probabilities {
			expected += p.P * scale.Values[level]
		}
		return expected
	}
}

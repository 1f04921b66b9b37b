package answers

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/panics"
)

// maxSpans is the most spans that an answer is cut into. Each costs one scoring, and the whole answer one more.
const maxSpans = 19

// Explanation and Span are what package score gives as its own, and describes.
type Explanation struct {
	Score Score
	Text  string
	Spans []Span
}

type Span struct {
	Start, End int
	Effect     float64
}

// wordPattern finds words. In a script that has no spaces, each character is one.
var wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Z}\p{Han}\p{Hiragana}\p{Katakana}]+`)

// cut divides a text into spans of about equally many words.
func cut(text string) (spans []Span) {
	words := wordPattern.FindAllStringIndex(text, -1)
	n := min(len(words), maxSpans)
	for i := range n {
		first := words[i*len(words)/n]
		last := words[(i+1)*len(words)/n-1]
		spans = append(spans, Span{Start: first[0], End: last[1]})
	}
	return spans
}

// Explain scores each answer as it is, and without each of its spans in turn.
func (s *Service) Explain(ctx context.Context, answers []Answer) (_ []Explanation, err error) {
	defer panics.Recover(&err)
	if answers, err = s.read(answers); err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(answers))
	for i, a := range answers {
		if explanations[i], err = s.explain(ctx, a); err != nil {
			return nil, err
		}
	}
	return explanations, nil
}

func (s *Service) explain(ctx context.Context, a Answer) (Explanation, error) {
	spans := cut(a.Text)
	variants := []Answer{a}
	for _, span := range spans {
		variant := a
		variant.Text = span.without(a.Text)
		variants = append(variants, variant)
	}
	scores, err := s.Score(ctx, variants)
	if err != nil {
		return Explanation{}, err
	}
	whole := scores[0]
	if whole.Prediction == "" {
		return Explanation{Text: a.Text, Score: whole}, nil
	}
	scale := s.model.ScaleOf(a)
	for j := range spans {
		spans[j].Effect = measure(scale, whole, whole.Prediction) - measure(scale, scores[j+1], whole.Prediction)
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return Explanation{Text: a.Text, Score: whole, Spans: spans}, nil
}

// measure returns the number whose changes are a span's effect: the expected score, or among labels that have no order
// the probability of the given one.
func measure(scale method.Scale, s Score, label string) (expected float64) {
	if !scale.Ordered() {
		return s.Probabilities[scale.Level(label)].P
	}
	for level, p := range s.Probabilities {
		expected += p.P * scale.Values[level]
	}
	return expected
}

// without returns a text that lacks a span, and the spaces before it.
func (s Span) without(text string) string {
	return strings.TrimRight(text[:s.Start], " ") + text[s.End:]
}

// countWords returns the number of words in a text.
func countWords(text string) int { return len(wordPattern.FindAllStringIndex(text, -1)) }

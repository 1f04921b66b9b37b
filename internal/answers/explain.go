package answers

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/panics"
)

// maxSpans is the most spans that an answer is cut into. Each costs one scoring, and the whole answer one more.
const maxSpans = 19

// Explanation is a score, with the spans of the answer that moved it.
type Explanation struct {
	Score Score
	// Text is the answer as it was read. It is the answer's own Text unless that is HTML.
	Text string
	// Spans covers every word, and begins with the span whose effect is largest, up or down.
	Spans []Span
}

// Span is a run of whole words of an answer.
type Span struct {
	// Start and End are offsets in bytes, so that the span is the explanation's Text[Start:End].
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
func measure(scale Scale, s Score, label string) (expected float64) {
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

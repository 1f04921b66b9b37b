package score

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
)

func init() {
	answers.ServiceOf = func(scorer any) *answers.Service { return scorer.(*Scorer).service }
}

func forService(all []Answer) []answers.Answer {
	return lists.Map(all, func(a Answer) answers.Answer { return a })
}

func scoreFrom(s answers.Score) Score {
	return Score{
		Item:          s.Item,
		Prediction:    s.Prediction,
		Value:         s.Value,
		Probabilities: lists.Map(s.Probabilities, func(p answers.Probability) Probability { return Probability(p) }),
		Confidence:    s.Confidence,
		Review:        s.Review,
		Note:          s.Note,
		Reasons:       Reasons(s.Reasons),
		Criteria:      lists.Map(s.Criteria, scoreFrom),
		Criterion:     s.Criterion,
	}
}

func explanationFrom(e answers.Explanation) Explanation {
	spans := lists.Map(e.Spans, func(s answers.Span) Span { return Span(s) })
	return Explanation{Score: scoreFrom(e.Score), Text: e.Text, Spans: spans}
}

func suggestionFrom(s answers.Suggestion) Suggestion { return Suggestion(s) }

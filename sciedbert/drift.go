package sciedbert

import "github.com/edscore-go/edscore/internal/answers"

// summariseTests keeps in each item a summary of its test answers, for new answers to be compared with.
// Validation answers would not do, since the n-grams and the guards have learned their words.
func summariseTests(m *answers.Model, predictions []Prediction) {
	summaries := answers.Summaries{}
	for _, p := range predictions {
		m.Summarise(summaries, p.Answer.Answer, p.Model)
	}
	for it, summary := range summaries {
		it.Tested = summary
	}
}

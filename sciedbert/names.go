package sciedbert

import (
	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// Short names for what training shares with scoring. In this package, "answers" is often a variable.
type (
	model    = answers.Model
	item     = answers.Item
	scale    = answers.Scale
	decision = answers.Decision
	blend    = answers.Weights
	reading  = answers.Encoded
)

const (
	poolMean  = answers.PoolMean
	poolCLS   = answers.PoolCLS
	minLength = answers.MinLength
	noEncoder = answers.NoEncoder
)

func number(score string) (float64, bool) { return answers.ParseScore(score) }

func sameWords(text string) string { return answers.NormalizeText(text) }

func criterionName(question, criterion string) string {
	return metrics.CriterionName(question, criterion)
}

// question returns the item that an answer was given to, without its criterion.
func question(a Scored) string { return answers.QuestionName(a.Item, a.Criterion) }

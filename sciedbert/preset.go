package sciedbert

import (
	"cmp"

	"github.com/edscore-go/edscore/internal/answers"
)

// preset has every value that depends on [Config.Preset].
type preset struct {
	// These are the defaults of the user's settings. One that is zero depends on the base or the data.
	pooling        string
	questionLength int
	learningRate   float64
	blends         bool

	// trainsWords has fine-tuning train the word embeddings, and its heads no faster than the rest. Few words occur in
	// the scored answers, and moving only those parts them from their neighbours.
	trainsWords bool
	// readsOrder learns the expected score as well as the level, and predicts for the highest QWK.
	readsOrder bool
	// secondRater is the share of an answer's target that a second rater's score has.
	secondRater float64
	// remembersMarks gives a training answer the mark that it always got.
	remembersMarks bool
	// adapts keeps a base's head of entailment, and has items with few answers share an encoder.
	adapts bool
}

var presets = map[string]preset{
	PresetDefault: {
		questionLength: answers.UsualQuestionLength,
		blends:         true,
		readsOrder:     true,
		secondRater:    0.5,
		remembersMarks: true,
		adapts:         true,
	},
	PresetPaper: {pooling: PoolingCLS, questionLength: 512, learningRate: 2e-5, trainsWords: true},
}

func (c Config) preset() preset { return presets[cmp.Or(c.Preset, PresetDefault)] }

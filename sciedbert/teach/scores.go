package teach

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/sciedbert/score"
)

const (
	// leastConfidence is the lowest that an answer may have and not be flagged.
	leastConfidence = 0.75
	// Every score is provisional until there are leastMarks, on different wordings and not all the same.
	leastMarks = 5
)

// Score is an answer's mark, or what the question makes of it.
type Score struct {
	ID string
	// Marked is set if the prediction is the teacher's own mark. Only a student in distress flags one of those.
	Marked bool
	score.Score
}

// Scores returns one for each answer, in order of their ids.
//
// The first call after answers are added reads them with the encoder. One after a mark takes milliseconds.
func (q *Question) Scores(ctx context.Context) ([]Score, error) {
	return with(ctx, q, func(l *lesson) ([]Score, error) { return l.allScores(), nil })
}

func (l *lesson) allScores() []Score {
	isProvisional := !l.isFitted || len(l.markedWordings()) < leastMarks
	return lists.Map(l.ids, func(id string) Score {
		s := l.scores[l.place[id]]
		level := l.markOf(id)
		switch mark, hasMark := l.marks[id]; {
		case level >= 0:
			s = l.certain(level, s.Reasons&answers.ReasonDistress)
		case hasMark:
			answers.Flag(&s, answers.ReasonNotReady, fmt.Sprintf("its mark of %.40q is no longer on the scale", mark))
		case isProvisional:
			answers.Flag(&s, answers.ReasonNotReady, "the score is provisional until more answers are marked")
		}
		return Score{ID: id, Marked: level >= 0, Score: public(s)}
	})
}

// markedWordings lists the indexes of those that have a mark, rising.
func (l *lesson) markedWordings() []int {
	return slices.Compact(lists.Map(l.taught, func(t taught) int { return t.wording }))
}

// certain returns the score of an answer that was marked.
func (l *lesson) certain(level int, distress answers.Reasons) answers.Score {
	s := answers.Score{Prediction: l.item.Levels[level], Value: l.item.Value(level), Confidence: 1}
	for i, name := range l.item.Levels {
		s.Probabilities = append(s.Probabilities, answers.Probability{Level: name, P: stats.Indicator(i == level)})
	}
	if distress != 0 {
		answers.Flag(&s, distress, answers.DistressNote)
	}
	return s
}

func public(s answers.Score) score.Score {
	return score.Score{
		Prediction: s.Prediction,
		Value:      s.Value,
		Probabilities: lists.Map(
			s.Probabilities,
			func(p answers.Probability) score.Probability { return score.Probability(p) },
		),
		Confidence: s.Confidence,
		Review:     s.Review,
		Note:       s.Note,
		Reasons:    score.Reasons(s.Reasons),
	}
}

// guess expects credit for as much of a reference as an answer says, and leans to any marks that have been given.
func (l *lesson) guess(w wording) method.Choice {
	// These were fitted to short answers in science.
	const slope, intercept, sharpness = 5, -2, 3
	expected := linear.Sigmoid(slope*w.coverage + intercept)
	counts := make([]float64, len(l.item.Levels))
	for _, t := range l.taught {
		counts[t.level]++
	}
	logits := lists.Map(counts, math.Log1p)
	for level := range logits {
		if distance := l.item.Credit(level) - expected; l.item.Reference != "" {
			logits[level] -= sharpness * distance * distance
		}
	}
	return l.item.Target().Choose(linear.Softmax(logits), method.Stretch{})
}

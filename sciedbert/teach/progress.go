package teach

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Progress says how far the marking has got.
type Progress struct {
	// Flagged counts the answers that need a person.
	Answers, Marked, Flagged int
	// Of Tested different marked answers, the question gave Agreed their mark when it had learned only from the others.
	// On a scale of over six marks, a score within a tenth of the range agrees.
	Tested, Agreed int
	// Ready is set if that agreement is high enough to leave the answers that aren't flagged to the question.
	Ready bool
}

// Progress tests the question on its own marks. It leaves out each in turn, or with over 50 a tenth at a time, so it
// takes about as long as that many calls of [Question.Scores] after a mark.
func (q *Question) Progress(ctx context.Context) (Progress, error) {
	return with(ctx, q, func(l *lesson) (Progress, error) { return l.measure(ctx) })
}

func (l *lesson) measure(ctx context.Context) (p Progress, err error) {
	const mostAlone, parts = 50, 10
	if l.progress != nil {
		return *l.progress, nil
	}
	p = Progress{Answers: len(l.ids), Marked: len(l.taught)}
	p.Flagged = len(lists.Filter(l.allScores(), func(s Score) bool { return s.Review }))

	// Wordings that differ only in case or spacing would give each other away.
	var units []string
	partOf := lists.Map(l.taught, func(t taught) int {
		unit := answers.NormalizeText(l.class.Evidence[t.wording].Text)
		units = lists.AppendNew(units, unit)
		return slices.Index(units, unit)
	})
	count := len(units)
	if count > mostAlone {
		count = parts
	}
	for part := range count {
		isOwn := func(i int) bool { return partOf[i]%count == part }
		others, err := l.fit(ctx, stats.Pick(l.taught, slices.DeleteFunc(stats.Indexes(len(l.taught)), isOwn)))
		if err != nil {
			return p, err
		}
		for i, t := range l.taught {
			if isOwn(i) && slices.Index(partOf, partOf[i]) == i {
				p.Tested++
				p.Agreed += int(others.agreement(t))
			}
		}
	}
	p.Ready = l.isFitted && p.isConvincing()
	l.progress = &p
	return p, nil
}

// agreement is 1 if the lesson gives a wording the level that it was marked with, or one near enough, and otherwise 0.
func (l *lesson) agreement(t taught) float64 {
	choice := l.choose(t.wording)
	choice.P = make([]float64, len(l.item.Levels))
	choice.P[t.level] = 1
	return l.item.Target().ChanceOfRight(choice)
}

// isConvincing reports whether the true agreement is likely to be at least three quarters. That takes 9 of 10, 17 of
// 20, or 41 of 50.
func (p Progress) isConvincing() bool {
	const fewest, wanted, doubt = 10, 0.75, 0.2
	posterior := distuv.Beta{Alpha: float64(1 + p.Agreed), Beta: float64(1 + p.Tested - p.Agreed)}
	return p.Tested >= fewest && posterior.CDF(wanted) < doubt
}

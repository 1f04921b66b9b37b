package evidence

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
)

// AnswerVerdict is how far to trust a model of answers, and why.
type AnswerVerdict struct {
	Advice Advice
	// Tested counts the cases of the test. With a Rubric, each of an answer's criteria is a case.
	Tested int
	Rubric bool
	// Headline has the model's figure, and that of the baseline that did best in the test.
	Headline Headline
	// Gap is the model's figure less the baseline's.
	Gap Difference
	// CanShipBaseline is set if that baseline can be saved in the model's place.
	CanShipBaseline bool
	Review          Review
	// BaselineExact is the share of the baseline's scores that equal the first rater's. ConstantExact is the most that
	// one score for each item could reach, which can be the higher of the two.
	BaselineExact, ConstantExact float64
	// Overconfident is set if the model is clearly surer of the test answers than it is right.
	Overconfident bool
	// Items lists those that had test answers, and UntestedItems counts the others.
	Items         []ItemFigures
	UntestedItems int
	// Unready lists the Items that miss the usual bars, which apply only if the headline is QWK.
	Unready []ItemFigures
	// NewItems is of the answers to questions that the model never saw.
	NewItems Agreement
	// Update is nil unless there is a previous model that scored some of the test answers.
	Update *Update
	// Biased lists the groups whose DSM is beyond the usual bar, by more than luck would explain.
	Biased []AnswerGroup
}

// Agreement is the headline figure on so many test answers.
type Agreement struct {
	Count int
	Value float64
}

// Update compares a model with the one that it began with, on the answers that neither learned from.
type Update struct {
	Model, Previous Agreement
	Gain            Difference
}

// Verdict holds the model against whichever baseline did best in the test, and each item against the usual bars. If
// the arm was compared with its baselines in a study, those differences are given, so that their correction counts.
func (a *Answers) Verdict(differences []Difference) AnswerVerdict {
	headline := a.Headline()
	gap := against(differences, headline.Baseline, a.against)
	newRows := lists.Filter(a.allRows(), func(i int) bool { return a.cases[i].item.New })
	v := AnswerVerdict{
		Tested:        len(a.cases) / a.repeats,
		Rubric:        slices.ContainsFunc(a.cases, func(c answerCase) bool { return c.item.Criterion != "" }),
		Headline:      headline,
		Gap:           gap,
		Review:        a.Review(),
		BaselineExact: shareOf(a.cases, func(c answerCase) bool { return c.agrees(headline.Baseline) }),
		ConstantExact: a.constantExact(),
		Overconfident: a.overconfident(),
		Items:         a.Items(),
		UntestedItems: len(a.Targets) - len(a.items),
		NewItems:      a.agreementOn(newRows, Model),
		Update:        a.update(),
		Biased:        a.biasedGroups(),
	}
	if a.Metric == QWK {
		v.Unready = a.Unready()
	}
	v.CanShipBaseline = canShip(a.Methods, gap.Baseline) && v.NewItems.Count == 0
	v.Advice = a.advise(v, against(differences, withRole(a.Methods, heldout.Constant)[0], a.against))
	return v
}

// advise also takes the model's comparison with giving every answer the commonest score.
func (a *Answers) advise(v AnswerVerdict, overGuess Difference) Advice {
	standing := v.Gap.CautiousStanding()
	switch {
	case v.Update != nil && v.Update.Gain.Standing() == Worse:
		return KeepPrevious
	case standing == Worse && v.CanShipBaseline:
		return ShipBaseline
	case overGuess.CautiousStanding() != Better:
		return NothingLearned
	case standing == Worse:
		return BaselineWins
	case a.ShipsBaseline:
		return UseSavedBaseline
	case standing == Tie:
		return UseEither
	}
	return UseModel
}

// constantExact is the share of the test answers that have their item's commonest score in the test. The baseline
// majority takes that score from the training answers, and so may do worse.
func (a *Answers) constantExact() float64 {
	levelOf := func(i int) string { return Level(*a.cases[i].item, a.cases[i].Truth.Level) }
	total := 0
	for _, rows := range a.rowsByItem() {
		commonest := 0
		for _, same := range lists.GroupBy(rows, levelOf) {
			commonest = max(commonest, len(same))
		}
		total += commonest
	}
	return float64(total) / float64(len(a.cases))
}

func (a *Answers) agreementOn(rows []int, method Method) Agreement {
	return Agreement{Count: len(rows) / a.repeats, Value: a.agreement(rows, a.scoresOf(method))}
}

func (a *Answers) update() *Update {
	if a.Previous() == "" {
		return nil
	}
	gain := a.against(a.Previous())
	if math.IsNaN(gain.Value) {
		return nil
	}
	rows := a.scoredRows(a.scoresOf(a.Previous()))
	return &Update{Model: a.agreementOn(rows, Model), Previous: a.agreementOn(rows, a.Previous()), Gain: gain}
}

func (a *Answers) overconfident() bool {
	const tolerated = 0.03
	excess := a.estimate(a.allRows(), func(rows []int) float64 {
		return meanOf(rows, a.confidence) - shareOf(rows, a.isExact)
	})
	return excess.Low > 0 && excess.Value > tolerated
}

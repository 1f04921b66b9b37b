package evidence

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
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
	// BaselineExact is the share of the baseline's scores that equal the first rater's, and ConstantExact that of the
	// commonest score in training.
	BaselineExact, ConstantExact float64
	// Overconfident is set if the model is clearly surer of the test answers than it is right.
	Overconfident bool
	// Items lists those that had test answers, and UntestedItems counts the others.
	Items         []ItemFigures
	UntestedItems int
	// Unready lists the Items that miss the usual bars, which apply only if the headline is QWK.
	Unready    []ItemFigures
	Borderline []Borderline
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
	guess := withRole(a.Methods, heldout.Constant)[0]
	newRows := lists.Filter(a.allRows(), func(i int) bool { return a.cases[i].item.New })
	v := AnswerVerdict{
		Tested:        len(a.cases) / a.repeats,
		Rubric:        slices.ContainsFunc(a.cases, func(c answerCase) bool { return c.item.Criterion != "" }),
		Headline:      headline,
		Gap:           gap,
		Review:        a.Review(),
		BaselineExact: a.exactOf(headline.Baseline),
		ConstantExact: a.exactOf(guess),
		Overconfident: a.overconfident(),
		Items:         a.Items(),
		UntestedItems: len(a.Targets) - len(a.items),
		NewItems:      a.agreementOn(newRows, Model),
		Update:        a.update(),
		Biased:        a.biasedGroups(),
	}
	if a.Metric == QWK {
		v.Unready = a.Unready()
		v.Borderline = a.Borderline()
	}
	v.CanShipBaseline = canShip(a.Methods, gap.Baseline) && v.NewItems.Count == 0
	v.Advice = a.advise(v, against(differences, guess, a.against))
	return v
}

// advise also takes the model's comparison with giving every answer the commonest score.
func (a *Answers) advise(v AnswerVerdict, overGuess Difference) Advice {
	standing := v.Gap.CautiousStanding()
	mayBeUseful := overGuess.Value > 0 && overGuess.High >= 0.5
	switch {
	case v.Update != nil && v.Update.Gain.Standing() == Worse:
		return KeepPrevious
	case standing == Worse && v.CanShipBaseline:
		return ShipBaseline
	case v.Tested < leastToTrust, overGuess.CautiousStanding() != Better && (v.Tested < leastToJudge || mayBeUseful):
		return TooFewToTell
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

func (a *Answers) exactOf(method Method) float64 {
	return a.overCells(a.allRows(), func(i int) float64 { return stats.Indicator(a.cases[i].agrees(method)) })
}

// Borderline is an item with its QWK.
type Borderline struct {
	Name string
	Estimate
}

// Borderline lists the items that meet the bars, with a QWK whose interval reaches below its bar.
func (a *Answers) Borderline() (all []Borderline) {
	rows := a.rowsByItem()
	scores := a.scoresOf(Model)
	for _, item := range lists.Filter(a.Items(), ItemFigures.Ready) {
		qwk := a.estimate(rows[item.Name], func(drawn []int) float64 { return a.agreement(drawn, scores) })
		if qwk.Low < metrics.QWKBar {
			all = append(all, Borderline{item.Name, qwk})
		}
	}
	return all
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

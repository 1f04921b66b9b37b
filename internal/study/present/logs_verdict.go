package present

import (
	"cmp"
	"fmt"
	"math"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// verdict leads with the test on the latest term, if there was one. The differences are those of the mixed folds.
func (v logView) verdict(differences []evidence.Difference) verdict {
	if v.Latest == nil {
		words := v.ownVerdict(differences)
		v.addBiases(&words)
		return words
	}
	words := v.lead().ownVerdict(nil)
	v.addBiases(&words)
	mixed := v.Verdict(differences).Model
	figure := fmt.Sprintf("misses by %s", v.format(mixed.Error))
	if v.IsProbability() {
		figure = fmt.Sprintf("has an AUC of %.3f and a Brier score of %s", mixed.AUC, v.format(mixed.Error))
	}
	words.addBasis("Those figures are of a model that learned only from the earlier terms. The saved model learned " +
		"from all the terms, and in folds that mix them it " + figure + ". The rest of the report is of those folds.")
	return words
}

// lead returns the view of the test that the report leads with.
func (v logView) lead() logView {
	v.Outcome = cmp.Or(v.Latest, v.Outcome)
	return v
}

func (v logView) ownVerdict(differences []evidence.Difference) verdict {
	facts := v.Verdict(differences)
	words := verdict{Verdict: report.Verdict{
		Headline: v.headline(facts),
		Detail:   v.explain(facts),
		Tone:     toneOf(facts.Advice),
	}}
	switch facts.Advice {
	case evidence.NothingLearned:
		words.caution("Check that the scores belong to these students, or gather more of them.")
	case evidence.TooFewToTell:
		words.caution("Gather more students' results.")
	case evidence.ShipBaseline:
		words.caution(shipAdvice)
	case evidence.UseEither:
		words.caution("A test on more students may show which of the two is better.")
	}
	if !facts.Advice.Against() {
		words.caution("It will be wrong about some students, so decide nothing important on its word alone. " +
			"The results hold for students like those tested.")
	}
	v.addBasis(&words, facts)
	return words
}

// purpose says what the model is for.
func (v logView) purpose() string {
	switch {
	case v.Kind == heldout.NextAnswer:
		return "to predict whether a student's next answer will be right"
	case v.Kind == heldout.YesNo && v.named:
		return fmt.Sprintf("to estimate each student's chance of %q", v.Name)
	case v.Kind == heldout.YesNo:
		return "to estimate each student's chance of a yes"
	case v.named:
		return fmt.Sprintf("to estimate students' %q", v.Name)
	}
	return "to estimate students' test scores"
}

func (v logView) headline(facts evidence.LogVerdict) string {
	switch facts.Advice {
	case evidence.UseModel:
		return "Use the model " + v.purpose() + "."
	case evidence.UseSavedBaseline:
		return "Use the saved model, which is the best of the simple methods, " + v.purpose() + "."
	case evidence.UseEither:
		return "Use the model " + v.purpose() + ", but expect no gain over a simple method."
	case evidence.TooFewToTell:
		return "Too few to tell: the test has too few results to show whether the model works, so don't rely on it yet."
	case evidence.NothingLearned:
		return "Don't use the model " + v.purpose() + ". It learned nothing that clearly beats guessing the average."
	}
	return "Don't use this model " + v.purpose() + ": a simpler method does better."
}

// explain says how the test went, with no term of statistics.
func (v logView) explain(facts evidence.LogVerdict) string {
	cases := noun{"result", "results"}
	if v.Kind == heldout.NextAnswer {
		cases = noun{"answer", "answers"}
	}
	test := "It was tested on " + cases.count(facts.Tested) + " from students that it had not learned from."
	if v.Term != "" {
		test = fmt.Sprintf("It was tested on %s of the latest term, %s, having learned only from earlier terms.",
			cases.count(facts.Tested), v.Term)
	}
	if v.IsProbability() {
		gap := explainGap(facts.Advice, "The model's chances are", "what happened")
		return sentences(test, v.explainRanking(facts), gap, v.explainWhen())
	}
	misses := fmt.Sprintf("Its estimates were off by %s points on average. "+
		"Guessing the average for everyone was off by %s, and the best simple method by %s.",
		v.format(facts.Model.Error), v.format(facts.Guess.Error), v.format(facts.Baseline.Error))
	ranges := fmt.Sprintf("Each estimate comes with a range, on average %s points wide, "+
		"which held the true score %s of the time.", v.format(facts.Width), plainPercent(facts.Coverage))
	if !v.HasIntervals() {
		ranges = ""
	}
	return sentences(test, misses, explainGap(facts.Advice, "The model's estimates are", "the truth"), ranges,
		v.explainWhen())
}

func (v logView) explainRanking(facts evidence.LogVerdict) string {
	if math.IsNaN(facts.Model.AUC) {
		return "Those all had the same outcome, so the test can't show whether the model tells students apart."
	}
	pair := "one student who was a yes and one who was a no"
	if v.Kind == heldout.NextAnswer {
		pair = "one answer that was right and one that was wrong"
	}
	return fmt.Sprintf("Given %s, it told which was which %s of the time. "+
		"A coin would manage 50%%, and the best simple method managed %s.",
		pair, plainPercent(facts.Model.AUC), plainPercent(facts.Baseline.AUC))
}

func (v logView) addBasis(words *verdict, facts evidence.LogVerdict) {
	model := facts.Model
	baseline := facts.Baseline
	gap := v.format.estimate(facts.Gap.Estimate)
	if !v.IsProbability() {
		words.addBasis(fmt.Sprintf("On students it never saw, the model misses by %s on average. "+
			"The best baseline, %s, misses by %s: a difference of %s.",
			v.format(model.Error), baseline.Method, v.format(baseline.Error), gap))
		words.addCorrection(facts.Gap)
		if v.Coverage > 0 {
			words.addBasis(fmt.Sprintf("The model's %.4g%% intervals are %s wide and held %s of the true scores.",
				100*v.Coverage, v.format(facts.Width), percent(facts.Coverage)))
		}
		return
	}
	words.addBasis(fmt.Sprintf("On students it never saw, the model has a Brier score of %s. "+
		"The best baseline, %s, has %s: a difference of %s.",
		v.format(model.Error), baseline.Method, v.format(baseline.Error), gap))
	words.addCorrection(facts.Gap)
	if !math.IsNaN(model.AUC) {
		words.addBasis(fmt.Sprintf("The model's AUC is %.3f, and the baseline's %.3f.", model.AUC, baseline.AUC))
	}
	words.addBasis(fmt.Sprintf("The model's mean probability is %s, and the true rate %s.",
		percent(facts.MeanPredicted), percent(facts.MeanTrue)))
}

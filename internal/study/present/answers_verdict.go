package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

func untestedVerdict() verdict {
	return verdict{Verdict: report.Verdict{
		Tone:     report.Warn,
		Headline: "This model is untested: use it only if the same experiment did well with a test.",
		Detail:   "No answer was kept back to test it, so quote only the figures of a run that had a test.",
	}}
}

func keptVerdict() verdict {
	return verdict{Verdict: report.Verdict{
		Tone:     report.Good,
		Headline: "The questions were removed. The model scores the others exactly as it did.",
		Detail:   "Nothing was trained or tested, so the earlier report still says how far to trust it.",
	}}
}

// answerFacts is a verdict on answers, with what its wording depends on.
type answerFacts struct {
	evidence.AnswerVerdict
	// item is what a reader would call an item.
	item    noun
	hasBars bool
}

func (v answerView) verdict(differences []evidence.Difference, junk evidence.Probed) verdict {
	facts := answerFacts{
		AnswerVerdict: v.Verdict(differences),
		item:          noun{"question", "questions"},
		hasBars:       v.Metric == evidence.QWK,
	}
	if facts.Rubric {
		facts.item = noun{"criterion", "criteria"}
	}

	words := verdict{Verdict: report.Verdict{
		Headline: facts.headline(),
		Detail:   facts.explain(),
		Tone:     toneOf(facts.Advice),
	}}
	switch facts.Advice {
	case evidence.NothingLearned:
		words.caution("Check that the scores belong to these answers, or score more of them.")
	case evidence.TooFewToTell:
		words.caution("Score more answers, or test on all that you have with split.folds: 5.")
	case evidence.ShipBaseline:
		words.caution(shipAdvice)
	case evidence.UseEither:
		if facts.CanShipBaseline {
			words.caution(shipAdvice + " It is far smaller.")
		}
	}
	facts.addGap(&words)
	facts.addBars(&words)
	facts.addBorderline(&words)
	facts.addFewAnswers(&words)
	facts.addItems(&words)
	facts.addOverconfidence(&words)
	facts.addGroups(&words)
	if v.Previous() != "" {
		facts.addUpdate(&words)
	}
	if v.Folds() > 1 {
		words.addBasis(
			fmt.Sprintf("Each figure is a mean over %d folds of cross-validation, and each count their sum, "+
				"and the first fold's model is saved.", v.Folds()),
		)
	}
	if junk.Passed > 0 && !facts.Advice.Against() {
		words.caution(fmt.Sprintf("It can be fooled. Of %d trick answers of one kind (%s), "+
			"%d earned credit and weren't flagged.", junk.Count(), strings.ToLower(junk.Title), junk.Passed))
	}
	return words
}

func (f answerFacts) headline() string {
	switch f.Advice {
	case evidence.KeepPrevious:
		return "Keep the previous model: it beats this update."
	case evidence.NothingLearned:
		return "Don't use the model. Nothing was clearly learned: " +
			"it doesn't beat giving every answer the commonest score."
	case evidence.TooFewToTell:
		return "Too few to tell: the test has too few answers to show whether the model works, so don't rely on it yet."
	case evidence.ShipBaseline, evidence.BaselineWins:
		if f.NewItems.Count > 0 {
			return "Don't use the model on new questions: a simpler method does better."
		}
		return "Don't use this model: a simpler method does better."
	}

	if f.Advice == evidence.UseEither {
		return f.use("the model") + " Expect no gain over a simple method."
	}
	if f.Advice == evidence.UseSavedBaseline {
		return f.use("the saved model, which is the simple method,")
	}
	return f.use("the model")
}

// use says what a model that has learned something is good for.
func (f answerFacts) use(model string) string {
	tested := len(f.Items)
	ready := tested - len(f.Unready)
	items := "these " + f.item.count(tested)
	if tested == 1 {
		items = "this " + f.item.one
	}
	switch {
	case !f.hasBars:
		wrong := plainPercent(1 - f.Review.Exact)
		return fmt.Sprintf("Use %s to score %s if being wrong %s of the time is acceptable.", model, items, wrong)
	case ready == 0:
		return "Keep people scoring. Use " + model + " only as a second opinion: it isn't ready to score alone."
	case len(f.Borderline) == ready:
		return fmt.Sprintf("Borderline: %s may just meet the usual standard on %s, so have people check a sample too.",
			model, f.item.count(ready)+" of "+strconv.Itoa(tested))
	case len(f.Borderline) > 0 && ready == tested:
		return fmt.Sprintf(
			"Use %s to score %d of %s. It is borderline on the %s, so have people check a sample of those.",
			model,
			ready-len(f.Borderline),
			items,
			noun{"other", "others"}.of(len(f.Borderline)),
		)
	case ready < tested:
		others := noun{"other", "others"}.of(len(f.Unready))
		return fmt.Sprintf("Use %s to score %d of %s, and have people score the %s.", model, ready, items, others)
	}
	return fmt.Sprintf("Use %s to score %s, and have people check the answers that it flags.", model, items)
}

// explain says how the test went, with no term of statistics.
func (f answerFacts) explain() string {
	cases := noun{"scored answer", "scored answers"}.count(f.Tested)
	if f.Rubric {
		cases = noun{"score", "scores"}.count(f.Tested) + " of answers"
	}
	test := fmt.Sprintf("It was tested on %s that it had not learned from, and gave exactly the right score "+
		"%s of the time. Always giving the commonest score in training managed %s, "+
		"and the best simple method managed %s.",
		cases, plainPercent(f.Review.Exact), plainPercent(f.ConstantExact), plainPercent(f.BaselineExact))
	subject := "The model's scores are"
	if f.hasBars {
		subject = "Counting near misses too, the model's scores are"
	}
	return sentences(test, explainGap(f.Advice, subject, "the right ones"), f.explainReview())
}

func (f answerFacts) explainReview() string {
	switch {
	case f.Review.Flagged == 0:
		return "It flagged no answer for a person to check."
	case math.IsNaN(f.Review.ExactUnflagged):
		return "It flagged every answer for a person to check."
	}
	return fmt.Sprintf("It flagged %s of the answers for a person to check, and was right on %s of the rest.",
		plainPercent(f.Review.Flagged), plainPercent(f.Review.ExactUnflagged))
}

func (f answerFacts) addGap(words *verdict) {
	h := f.Headline
	words.addBasis(fmt.Sprintf("On %d answers it never saw, the model's mean %s is %.3f. "+
		"The best baseline, %s, has %.3f: a difference of %s.",
		f.Tested, metricName(h.Metric), h.Value, h.Baseline, h.BaselineValue,
		format(threeDecimals).estimate(f.Gap.Estimate)))
	words.addCorrection(f.Gap)
}

// addBars holds each item against the usual bars for live use.
func (f answerFacts) addBars(words *verdict) {
	if !f.hasBars {
		words.addBasis("The usual bars for live use are for scores that have an order, so they weren't applied.")
		return
	}

	var names, misses []string
	for _, item := range f.Unready {
		name := cmp.Or(item.Name, "the "+f.item.one)
		names = append(names, name)
		misses = append(misses, fmt.Sprintf("%s (%s)", name, describeMisses(item)))
	}
	if len(names) > 0 {
		words.warn("It falls short of the usual standard for automatic scoring on: " + shortList(names, ", ") +
			". People should score every answer to those.")
		words.addBasis("Short of a bar: " + shortList(misses, "; ") + ".")
	}
	words.addBasis(fmt.Sprintf("Items that meet the usual bars that could be checked: %d of %d.",
		len(f.Items)-len(f.Unready), len(f.Items)))

	withoutSecond := 0
	for _, item := range f.Items {
		if slices.Contains(item.Unchecked, evidence.Degradation) {
			withoutSecond++
		}
	}
	if withoutSecond == 0 {
		return
	}
	words.addBasis(fmt.Sprintf("Degradation needs a second rater's scores on the test answers, "+
		"which are missing for %d of the items.", withoutSecond))
	if f.Advice.Against() {
		return
	}
	answers := "The answers"
	if withoutSecond < len(f.Items) {
		answers += " to " + f.item.count(withoutSecond)
	}
	words.caution(answers + " were scored only once, so it isn't known if the model is as good as a second rater.")
}

func (f answerFacts) addBorderline(words *verdict) {
	if len(f.Borderline) == 0 || f.Advice.Against() {
		return
	}
	var names, figures []string
	for _, item := range f.Borderline {
		name := cmp.Or(item.Name, "the "+f.item.one)
		names = append(names, name)
		figures = append(figures, name+" "+format(threeDecimals).estimate(item.Estimate))
	}
	words.warn("Borderline: it meets the usual standard, but by less than luck could explain, on: " +
		shortList(names, ", ") + ".")
	words.addBasis("A QWK whose interval reaches below 0.70: " + shortList(figures, "; ") + ".")
}

// addFewAnswers names the items that meet the bars on so few answers that they may have done so by luck.
func (f answerFacts) addFewAnswers(words *verdict) {
	const fewAnswers = 50
	var names []string
	for _, item := range f.Items {
		isNamed := slices.ContainsFunc(f.Borderline, func(b evidence.Borderline) bool { return b.Name == item.Name })
		if f.hasBars && item.Ready() && item.Answers < fewAnswers && !isNamed {
			names = append(names, cmp.Or(item.Name, "the "+f.item.one))
		}
	}
	if len(names) > 0 && !f.Advice.Against() {
		words.warn(fmt.Sprintf("With under %d test answers, it may have met the usual standard by luck on: %s.",
			fewAnswers, shortList(names, ", ")))
	}
}

// addItems says which items the test doesn't speak for.
func (f answerFacts) addItems(words *verdict) {
	if f.NewItems.Count > 0 {
		words.caution("Its results on questions that it never saw hold for questions like these, " +
			"and may not for another subject or age.")
		words.addBasis(fmt.Sprintf("Answers to questions that it never saw: %d, with a mean %s of %.3f.",
			f.NewItems.Count, metricName(f.Headline.Metric), f.NewItems.Value))
	}
	if f.UntestedItems > 0 {
		words.caution(fmt.Sprintf("The model is untested on another %s, which had no test answers.",
			f.item.count(f.UntestedItems)))
	}
}

func (f answerFacts) addOverconfidence(words *verdict) {
	if !f.Overconfident {
		return
	}
	words.warn("It is surer of its scores than it should be, so have people check more than it flags.")
	words.addBasis(fmt.Sprintf("Its confidence is too high on these answers: %s on average, and %s are right. "+
		"They may be unlike the training answers, or those are too few to calibrate it; "+
		"raise review.share to allow for that.", percent(f.Review.Confidence), percent(f.Review.Exact)))
}

func (f answerFacts) addGroups(words *verdict) {
	for _, group := range f.Biased {
		manner := "generously"
		if group.DSM < 0 {
			manner = "harshly"
		}
		words.warn(fmt.Sprintf("It scores the group %q more %s than the raters do.", group.Name, manner))
		words.addBasis(fmt.Sprintf("Group %s has a DSM of %+.2f, beyond the usual %.2f.",
			group.Name, group.DSM, evidence.DSMBar))
	}
}

// addUpdate compares an update with the model that it began with.
func (f answerFacts) addUpdate(words *verdict) {
	words.addBasis("The previous model's other items are kept as they were.")
	if f.Update == nil {
		return
	}
	u := f.Update
	words.addBasis(fmt.Sprintf("On %d answers that neither learned from, the previous model has %.3f "+
		"and this one %.3f: a gain of %s.",
		u.Model.Count, u.Previous.Value, u.Model.Value, format(threeDecimals).estimate(u.Gain.Estimate)))
}

package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// compare is the model's headline less that of other scores, on the answers that have one.
func (d answerDetail) compare(against string, theirs []float64) difference {
	ours, rows := d.scores("model"), d.where(func(i int) bool { return !math.IsNaN(theirs[i]) })
	gap := func(rows []int) float64 { return d.headline(rows, ours) - d.headline(rows, theirs) }
	diff := difference{against: against, metric: d.metric, value: gap(rows)}
	diff.low, diff.high = d.interval(rows, gap)
	return diff
}

// scoresFrom returns another arm's score for each of d's answers, or NaN where it didn't test that answer.
// Repeats are paired in order.
func (d answerDetail) scoresFrom(other answerDetail) []float64 {
	type repeated struct {
		id, item, text string
		repeat         int
	}
	key := func(t tested) repeated {
		return repeated{t.Answer.ID, t.Answer.Item, t.Answer.Text, t.repeat % other.repeats}
	}
	theirs, value := map[repeated]string{}, map[string]float64{}
	for _, t := range other.tested {
		theirs[key(t)] = t.Model.Prediction
	}
	// Arms may number their labels differently, so d's numbers are the ones to use.
	for _, arm := range []answerDetail{other, d} {
		for _, t := range arm.tested {
			value[t.Answer.Score], value[t.Model.Prediction] = t.human, t.by["model"]
		}
	}
	scores := slices.Repeat([]float64{math.NaN()}, len(d.tested))
	for i, t := range d.tested {
		if prediction, ok := theirs[key(t)]; ok {
			scores[i] = value[prediction]
		}
	}
	return scores
}

// answerDifferences compares each arm with its baselines, the second rater and every other arm that had the same test.
func answerDifferences(all []*outcome) (differences []difference) {
	for _, o := range all {
		d := o.pooled.(answerDetail)
		add := func(against string, theirs []float64) {
			if diff := d.compare(against, theirs); !math.IsNaN(diff.value) {
				diff.arm = o.arm.Name
				differences = append(differences, diff)
			}
		}
		for _, method := range append(slices.Clone(answerBaselines), secondRater, previousModel) {
			add(method, d.scores(method))
		}
		for _, other := range all {
			if other != o && o.sameTest(other) {
				add("arm "+other.arm.Name, d.scoresFrom(other.pooled.(answerDetail)))
			}
		}
	}
	return differences
}

// missedBars names the usual bars that an item misses, and those that can't be checked.
func (d answerDetail) missedBars(item string) (missed, unchecked []string) {
	value := func(metric string) metrics.Value {
		return metrics.Value(d.itemMean(item, "model", metric))
	}
	for _, bar := range (metrics.Agreement{QWK: value("qwk"), SMD: value("smd"), Degradation: value("degradation")}).Bars() {
		if !bar.Value.Defined() {
			unchecked = append(unchecked, bar.Metric)
		} else if !bar.Met {
			missed = append(missed, bar.Metric)
		}
	}
	return missed, unchecked
}

// verdict holds the model against the best baseline, and each item against the usual bars.
func (d answerDetail) verdict() report.Verdict {
	rival := slices.MaxFunc(answerBaselines, func(a, b string) int { return cmp.Compare(d.overall(a), d.overall(b)) })
	gap := d.compare(rival, d.scores(rival))
	newRows := d.where(func(i int) bool { return d.tested[i].Model.Reasons.Has(score.ReasonNewItem) })
	v := report.Verdict{Detail: fmt.Sprintf(
		"On %d answers it never saw, the model's mean %s is %.3f. The best baseline, %s, has %.3f: a difference of %+.3f (95%% interval %s to %s).",
		len(d.tested)/d.repeats, d.metricName(), d.overall("model"), rival, d.overall(rival), gap.value, report.Number(gap.low, 3), report.Number(gap.high, 3))}
	switch {
	case gap.verdict() == "worse" && rival == "tfidf" && len(newRows) == 0:
		v.Headline, v.Tone = "Run again with finetune.ship: baseline to save the baseline instead: the tfidf baseline beats it.", report.Bad
	case d.compare("majority", d.scores("majority")).verdict() != "better":
		v.Headline, v.Tone = "Don't use the model. Nothing was clearly learned: it doesn't beat giving every answer the commonest score.", report.Bad
		v.Detail += " Check that the scores belong to these answers, or score more of them."
	case gap.verdict() == "worse":
		v.Headline, v.Tone = "Don't use the model on new items: the "+rival+" baseline beats it.", report.Bad
	case d.config.Finetune.Ship == "baseline":
		v.Headline, v.Tone = "Use the saved model, which is the tfidf baseline.", report.Good
	case gap.verdict() == "tie":
		v.Headline, v.Tone = "Use the model, or finetune.ship: baseline for a far smaller one: it doesn't clearly beat the "+rival+" baseline.", report.Warn
	default:
		v.Headline, v.Tone = "Use the model: it beats every baseline.", report.Good
	}
	if len(newRows) > 0 {
		v.Detail += fmt.Sprintf(" Answers to questions that it never saw: %d, with a mean %s of %.3f. "+
			"That holds for questions like these, and may not for another subject or age.",
			len(newRows)/d.repeats, d.metricName(), d.headline(newRows, d.scores("model")))
	}
	if d.untested > 0 && d.config.Split.By != "item" {
		v.Detail += fmt.Sprintf(" Items that had no test answers, and so are untested: %d.", d.untested)
	}
	if d.metric == "qwk" {
		d.addBars(&v)
	} else {
		v.Detail += " The usual bars for live use are for scores that have an order, so they weren't applied."
	}
	d.addOverconfidence(&v)
	d.addPrevious(&v)
	for _, g := range d.groups() {
		if math.Abs(g.dsm[0]) > dsmBar {
			if v.Detail += fmt.Sprintf(" Group %s has a DSM of %+.2f, beyond the usual %.2f.", g.name, g.dsm[0], dsmBar); v.Tone == report.Good {
				v.Tone = report.Warn
			}
		}
	}
	return v
}

// addPrevious compares an update with the model that it began with.
func (d answerDetail) addPrevious(v *report.Verdict) {
	if d.config.From == "" {
		return
	}
	old := d.scores(previousModel)
	rows, gap := d.where(func(i int) bool { return !math.IsNaN(old[i]) }), d.compare(previousModel, old)
	v.Detail += " The previous model's other items are kept as they were."
	if math.IsNaN(gap.value) {
		return
	}
	v.Detail += fmt.Sprintf(" On %d answers that neither learned from, the previous model has %.3f and this one %.3f (95%% interval of the gain, %s to %s).",
		len(rows)/d.repeats, d.headline(rows, old), d.headline(rows, d.scores("model")), report.Number(gap.low, 3), report.Number(gap.high, 3))
	if gap.verdict() == "worse" {
		v.Headline, v.Tone = "Keep the previous model: it beats this update.", report.Bad
	}
}

// addOverconfidence warns if the model is clearly surer of the test answers than it is right.
func (d answerDetail) addOverconfidence(v *report.Verdict) {
	const tolerated = 0.03
	every := d.where(nil)
	excess := func(rows []int) float64 { return d.mean(rows, confidence) - d.mean(rows, correctness) }
	if low, _ := d.interval(every, excess); !(low > 0 && excess(every) > tolerated) {
		return
	}
	v.Detail += fmt.Sprintf(" Its confidence is too high on these answers: %s on average, and %s are right. "+
		"They may be unlike the training answers, or those are too few to calibrate it; raise review.share to allow for that.",
		percent(d.mean(every, confidence)), percent(d.mean(every, correctness)))
	if v.Tone == report.Good {
		v.Tone = report.Warn
	}
}

func (d answerDetail) addBars(v *report.Verdict) {
	const shown = 8
	var failing []string
	withoutSecond := 0
	for _, item := range d.items {
		missed, unchecked := d.missedBars(item.Name)
		if slices.Contains(unchecked, "degradation") {
			withoutSecond++
		}
		for _, metric := range unchecked {
			if metric != "degradation" {
				missed = append(missed, metric+" undefined")
			}
		}
		if len(missed) > 0 {
			failing = append(failing, fmt.Sprintf("%s (%s)", cmp.Or(item.Name, "the item"), strings.Join(missed, ", ")))
		}
	}
	bars := "the usual bars for live use"
	if withoutSecond > 0 {
		bars = "the usual bars that could be checked"
		v.Detail += fmt.Sprintf(" Degradation needs a second rater's scores on the test answers, which are missing for %d of the items.", withoutSecond)
	}
	v.Headline += fmt.Sprintf(" Items that meet %s: %d of %d.", bars, len(d.items)-len(failing), len(d.items))
	if len(failing) == 0 {
		return
	}
	if len(failing) > shown {
		failing = append(failing[:shown], fmt.Sprintf("and %d more", len(failing)-shown))
	}
	v.Detail += " Short of a bar: " + strings.Join(failing, "; ") + "."
	if v.Tone != report.Bad {
		v.Headline += " Have people score the others."
		v.Tone = report.Warn
	}
}

func (d answerDetail) metricName() string { return strings.Replace(d.metric, "qwk", "QWK", 1) }

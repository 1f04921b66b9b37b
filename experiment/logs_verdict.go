package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// compareErrors is the difference in error between two methods on the tests that both predicted,
// with students as the unit of the bootstrap. Each fold weighs the same, as in the error itself.
func compareErrors(a logDetail, method string, b logDetail, against string) difference {
	test, theirs, sizes := a.caseOf, map[testCase][]float64{}, map[string]float64{}
	for _, p := range b.predictions {
		theirs[test(p)] = append(theirs[test(p)], b.missBy(against)(p))
	}
	for _, p := range a.predictions {
		sizes[p.Score.Fold]++
	}
	var students []string
	var gaps, weights []float64
	var every []int
	for _, p := range a.predictions {
		if other, ok := theirs[test(p)]; ok {
			every, students = append(every, len(every)), append(students, p.Score.Student)
			gaps, weights = append(gaps, a.missBy(method)(p)-stat.Mean(other, nil)), append(weights, 1/sizes[p.Score.Fold])
		}
	}
	mean := func(rows []int) float64 {
		sum, total := 0.0, 0.0
		for _, i := range rows {
			sum, total = sum+weights[i]*gaps[i], total+weights[i]
		}
		return sum / total
	}
	d := difference{against: against, metric: a.metric(), value: mean(every), lowerIsBetter: true}
	d.low, d.high = metrics.Bootstrap(students, a.config.Seed, mean)
	return d
}

// logDifferences compares each arm with its baselines and with every other arm that had the same test.
func logDifferences(all []*outcome) (differences []difference) {
	between := map[[2]int]difference{}
	for i, o := range all {
		if !o.hasOutcome() {
			continue
		}
		detail := o.headline()
		for _, baseline := range detail.among(logBaselines) {
			d := compareErrors(detail, "model", detail, baseline)
			d.arm = o.arm.Name
			differences = append(differences, d)
		}
		for j, other := range all {
			if j == i || !o.sameTest(other) {
				continue
			}
			d, known := between[[2]int{j, i}]
			if d.value, d.low, d.high = -d.value, -d.high, -d.low; !known {
				d = compareErrors(detail, "model", other.headline(), "model")
			}
			d.arm, d.against = o.arm.Name, "arm "+other.arm.Name
			between[[2]int{i, j}], differences = d, append(differences, d)
		}
	}
	return differences
}

// bestBaseline returns the one that did best in the test.
func (d logDetail) bestBaseline() string {
	errorOf := func(method string) float64 { return d.overall(d.missBy(method).mean) }
	return slices.MinFunc(d.among(logBaselines), func(a, b string) int { return cmp.Compare(errorOf(a), errorOf(b)) })
}

// describeGap sets the model's figures beside a baseline's.
func (d logDetail) describeGap(rival string, gap difference) string {
	errorOf := func(method string) string { return d.points(d.overall(d.missBy(method).mean)) }
	interval := fmt.Sprintf("%s (95%% interval %s to %s)", d.points(gap.value), d.points(gap.low), d.points(gap.high))
	if !d.isChance() {
		return fmt.Sprintf("On students it never saw, the model misses by %s on average. The best baseline, %s, misses by %s: a difference of %s.",
			errorOf("model"), rival, errorOf(rival), interval)
	}
	if math.IsNaN(d.overall(aucBy("model"))) {
		return fmt.Sprintf("The tested students all had the same outcome, so the test can't show whether the model tells them apart. "+
			"Its Brier score is %s, and that of %s is %s: a difference of %s.", errorOf("model"), rival, errorOf(rival), interval)
	}
	return fmt.Sprintf("On students it never saw, the model has an AUC of %.3f and a Brier score of %s. "+
		"The best baseline, %s, has %.3f and %s: a difference in Brier score of %s.",
		d.overall(aucBy("model")), errorOf("model"), rival, d.overall(aucBy(rival)), errorOf(rival), interval)
}

// logVerdict holds the arm to ship against whichever baseline did best in the test.
func logVerdict(d logDetail) report.Verdict {
	rival := d.bestBaseline()
	gap := compareErrors(d, "model", d, rival)
	v := report.Verdict{Detail: d.describeGap(rival, gap)}
	beatsMean := func(method string) bool { return compareErrors(d, method, d, "mean").verdict() == "better" }
	switch {
	case !beatsMean("model") && !beatsMean(rival):
		v.Headline, v.Tone = "Don't use the model. Nothing was learned: no method clearly beats predicting the mean score.", report.Bad
		v.Detail += " Check that the scores belong to these students, or gather more of them."
	case d.config.Finetune.Ship == "baseline" && d.kind != dpa.KindNextAnswer:
		v.Headline, v.Tone = "Use the saved model, which is each fold's best baseline.", report.Good
	case gap.verdict() == "better":
		v.Headline, v.Tone = "Use the model: it beats every baseline.", report.Good
	case gap.verdict() == "tie":
		v.Headline, v.Tone = "Use the model, but expect no gain over the "+rival+" baseline: the two tie.", report.Warn
		v.Detail += " More scores may part them."
	case d.kind == dpa.KindNextAnswer:
		v.Headline, v.Tone = "Don't use the model for the next answer: "+rival+" beats it.", report.Bad
	default:
		v.Headline, v.Tone = "Run again with finetune.ship: baseline to save a baseline instead: "+rival+" beats the model.", report.Bad
	}
	if d.isChance() {
		v.Detail += fmt.Sprintf(" The model's mean probability is %s, and the true rate %s.",
			percent(predicted.mean(d.predictions)), percent(trueScore.mean(d.predictions)))
		return v
	}
	v.Detail += fmt.Sprintf(" The model's %.4g%% intervals are %s wide and held %.1f%% of the true scores.",
		100*d.config.Interval.Level, d.points(d.overall(width.mean)), 100*d.overall(covered.mean))
	return v
}

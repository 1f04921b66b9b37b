package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// compareErrors is the difference in MAE between two methods on the tests that both predicted,
// with students as the unit of the bootstrap. Each fold weighs the same, as in the MAE itself.
func compareErrors(a logDetail, method string, b logDetail, against string) difference {
	test := func(p dpa.Prediction) string { return jsonKey(p.Score.Student, p.Score.TakenAt, p.Score.Value) }
	theirs, sizes := map[string][]float64{}, map[string]float64{}
	for _, p := range b.predictions {
		theirs[test(p)] = append(theirs[test(p)], missBy(against)(p))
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
			gaps, weights = append(gaps, missBy(method)(p)-stat.Mean(other, nil)), append(weights, 1/sizes[p.Score.Fold])
		}
	}
	mean := func(rows []int) float64 {
		sum, total := 0.0, 0.0
		for _, i := range rows {
			sum, total = sum+weights[i]*gaps[i], total+weights[i]
		}
		return sum / total
	}
	d := difference{against: against, metric: "mae", value: mean(every), lowerIsBetter: true}
	d.low, d.high = metrics.Bootstrap(students, a.config.Seed, mean)
	return d
}

// logDifferences compares each arm with its baselines and with every other arm that had the same test.
func logDifferences(all []*outcome) (differences []difference) {
	between := map[[2]int]difference{}
	for i, o := range all {
		detail := o.pooled.(logDetail)
		for _, baseline := range logBaselines {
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
				d = compareErrors(detail, "model", other.pooled.(logDetail), "model")
			}
			d.arm, d.against = o.arm.Name, "arm "+other.arm.Name
			between[[2]int{i, j}], differences = d, append(differences, d)
		}
	}
	return differences
}

// logVerdict holds the arm to ship against whichever baseline did best in the test.
func logVerdict(d logDetail) report.Verdict {
	mae := func(method string) float64 { return d.overall(missBy(method)) }
	rival := slices.MinFunc(logBaselines, func(a, b string) int { return cmp.Compare(mae(a), mae(b)) })
	gap := compareErrors(d, "model", d, rival)
	v := report.Verdict{Detail: fmt.Sprintf(
		"On students it never saw, the model misses by %s on average. The best baseline, %s, misses by %s: a difference of %s (95%% interval %s to %s).",
		d.points(mae("model")), rival, d.points(mae(rival)), d.points(gap.value), d.points(gap.low), d.points(gap.high))}
	beatsMean := func(method string) bool { return compareErrors(d, method, d, "mean").verdict() == "better" }
	switch {
	case !beatsMean("model") && !beatsMean(rival):
		v.Headline, v.Tone = "Don't use the model. Nothing was learned: no method clearly beats predicting the mean score.", report.Bad
		v.Detail += " Check that the scores belong to these students, or gather more of them."
	case d.config.Finetune.Ship == "baseline":
		v.Headline, v.Tone = "Use the saved model, which is each fold's best baseline.", report.Good
	case gap.verdict() == "better":
		v.Headline, v.Tone = "Use the model: it beats every baseline.", report.Good
	case gap.verdict() == "tie":
		v.Headline, v.Tone = "Use the model, but expect no gain over the "+rival+" baseline: the two tie.", report.Warn
		v.Detail += " More scores may part them."
	default:
		v.Headline, v.Tone = "Run again with finetune.ship: baseline to save a baseline instead: "+rival+" beats the model.", report.Bad
	}
	v.Detail += fmt.Sprintf(" The model's %.4g%% intervals are %s wide and held %.1f%% of the true scores.",
		100*d.config.Interval.Level, d.points(d.overall(width)), 100*d.overall(covered))
	return v
}

package experiment

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/report"
)

// dsmBar is the usual limit on a group's DSM.
const dsmBar = 0.1

// group is how the model treats one group's answers. Each figure is followed by its 95% interval.
type group struct {
	name           string
	n              int
	agreement, dsm [3]float64
}

func (d answerDetail) groups() (groups []group) {
	members := map[string][]int{}
	for i, t := range d.tested {
		if t.Answer.Group != "" {
			members[t.Answer.Group] = append(members[t.Answer.Group], i)
		}
	}
	scores := d.scores("model")
	gaps := d.standardGaps(scores)
	estimate := func(rows []int, statistic func([]int) float64) [3]float64 {
		low, high := d.interval(rows, statistic)
		return [3]float64{statistic(rows), low, high}
	}
	dsm := func(rows []int) float64 {
		total, n := 0.0, 0.0
		for _, i := range rows {
			if !math.IsNaN(gaps[i]) {
				total, n = total+gaps[i], n+1
			}
		}
		return total / n
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rows := members[name]
		groups = append(groups, group{name, len(rows), estimate(rows, func(rows []int) float64 { return d.headline(rows, scores) }), estimate(rows, dsm)})
	}
	return groups
}

// standardGaps returns z(model) − z(human) for each answer, standardised within its item. It is NaN where scores have no order or no spread.
func (d answerDetail) standardGaps(scores []float64) []float64 {
	gaps := slices.Repeat([]float64{math.NaN()}, len(d.tested))
	for _, item := range d.items {
		rows := d.where(func(i int) bool { return item.Ordered && d.tested[i].Model.Item == item.Name })
		var human, machine []float64
		for _, i := range rows {
			human, machine = append(human, d.tested[i].human), append(machine, scores[i])
		}
		humanMean, humanSD := stat.MeanStdDev(human, nil)
		machineMean, machineSD := stat.MeanStdDev(machine, nil)
		for k, i := range rows {
			gaps[i] = (machine[k]-machineMean)/machineSD - (human[k]-humanMean)/humanSD
		}
	}
	return gaps
}

func groupSection(groups []group, metric string) report.Section {
	table := report.Table{Columns: []string{"Group", "Answers", metric, "95% interval", "DSM", "95% interval", "DSM within 0.10"}}
	for _, g := range groups {
		row := []string{g.name, report.Number(float64(g.n), 0)}
		for _, x := range [][3]float64{g.agreement, g.dsm} {
			row = append(row, report.Number(x[0], 3), report.Number(x[1], 3)+" to "+report.Number(x[2], 3))
		}
		within := "no"
		if math.IsNaN(g.dsm[0]) {
			within = "undefined"
		} else if math.Abs(g.dsm[0]) <= dsmBar {
			within = "yes"
		}
		table.Rows = append(table.Rows, append(row, within))
	}
	return report.Section{
		Heading: "Are groups treated alike?", Tables: []report.Table{table},
		Text: "DSM is the model's standardised score less the human's, within each item. Above zero, the model favours the group.",
	}
}

package experiment

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/dpa"
	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/eval/report"
)

// driver is something that moves a model's predictions.
type driver struct {
	name string
	// effect is the mean size of its effect, and first the share of students for whom it is the largest.
	effect, first float64
}

// findDrivers has the saved model explain some of the tested students' predictions, for each outcome that has scores.
func findDrivers(ctx context.Context, model string, log *dpa.Log, details []logDetail) error {
	predictor, err := predict.Open(model)
	if err != nil {
		return err
	}
	defer predictor.Close()
	for i, d := range details {
		if d.kind == dpa.KindNextAnswer {
			continue
		}
		explanations, err := predictor.Explain(ctx, d.sampleHistories(log))
		if err != nil {
			return err
		}
		details[i].drivers = driversOf(explanations)
	}
	return nil
}

// sampleHistories picks evenly among the tested students, fewer of them if their histories are long.
func (d logDetail) sampleHistories(log *dpa.Log) (histories []dpa.History) {
	const mostStudents, mostInteractions = 100, 10_000
	interactions := 0
	for _, p := range d.predictions {
		interactions += p.Interactions
	}
	stride := max(len(d.predictions)/mostStudents, interactions/mostInteractions) + 1
	for i := 0; i < len(d.predictions); i += stride {
		score := d.predictions[i].Score
		h := log.History(score.Student)
		h.TakenAt, h.Profile, h.Outcome = score.TakenAt, score.Profile, score.Outcome
		histories = append(histories, h)
	}
	return histories
}

func driversOf(explanations []predict.Explanation) []driver {
	const mostDrivers = 10
	byName, count := map[string]driver{}, float64(len(explanations))
	for _, e := range explanations {
		for rank, factor := range e.Factors {
			if strings.HasPrefix(factor.Name, "correct in part ") { // which is a share of correct, and differs by student
				continue
			}
			d := byName[factor.Name]
			d.name = factor.Name
			d.effect += math.Abs(factor.Effect) / count
			if rank == 0 {
				d.first += 1 / count
			}
			byName[factor.Name] = d
		}
	}
	drivers := slices.SortedFunc(maps.Values(byName), func(a, b driver) int {
		return cmp.Or(cmp.Compare(b.effect, a.effect), cmp.Compare(a.name, b.name))
	})
	return drivers[:min(len(drivers), mostDrivers)]
}

func (d logDetail) driverSection() report.Section {
	table := report.Table{Columns: []string{"Factor", "Mean effect", "The largest for"}}
	for _, each := range d.drivers {
		table.Rows = append(table.Rows, []string{each.name, d.points(each.effect), percent(each.first)})
	}
	return report.Section{
		Heading: "What drives the model", Tables: []report.Table{table},
		Text: "For a sample of the tested students, this is how far the prediction moves when one thing is made as it is for the usual " +
			"student. It says what the model leans on, and not what would change a student's result.",
	}
}

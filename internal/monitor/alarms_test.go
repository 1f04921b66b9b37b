package monitor

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/tabular"
)

var (
	modelFlag   = flag.String("model", "", "for BenchmarkAlarms, the folder of a model of answers")
	answersFlag = flag.String("answers", "", "for BenchmarkAlarms, a file of answers to several of the model's items")
)

// sample draws n without replacement.
func sample(random *rand.Rand, all []scored, n int) (drawn []scored) {
	for _, i := range random.Perm(len(all))[:n] {
		drawn = append(drawn, all[i])
	}
	return drawn
}

// misfile gives each answer the item of another answer, which is not its own.
func misfile(random *rand.Rand, asked []answers.Answer) (strays []answers.Answer) {
	for _, a := range asked {
		other := asked[random.IntN(len(asked))]
		if other.Item != a.Item {
			other.Text = a.Text
			strays = append(strays, other)
		}
	}
	return strays
}

// BenchmarkAlarms reports the share of samples that raise an alarm: as they are, and when a fifth of their answers
// were written for another question. Each size is drawn from all the items, and from one item at a time.
func BenchmarkAlarms(b *testing.B) {
	if *modelFlag == "" {
		b.Skip("make results runs this")
	}
	scorer := openScorer(b, *modelFlag)
	var rows []answers.Answer
	mapping := must(input.ParseMapping(scorer.Model().Stored.Input, nil))
	for row, err := range input.StreamAnswers(context.Background(), mapping, []string{*answersFlag}, input.Kept{}) {
		asked := tabular.AnswersOf([]input.Answer{must(row, err)})
		rows = append(rows, answers.Answer(asked[0]))
	}
	random := rand.New(rand.NewPCG(1, 2))
	usual := scoreAll(scorer, rows)
	strays := scoreAll(scorer, misfile(random, rows))
	for _, scope := range []string{"all-items", "one-item"} {
		for _, size := range []int{30, 50, 100, 200, 400} {
			b.Run(fmt.Sprint(scope, "/", size), func(b *testing.B) {
				var falseAlarms, trueAlarms float64
				for b.Loop() {
					item := usual[random.IntN(len(usual))].Item
					draw := func(from []scored, n int) []scored {
						outside := func(a scored) bool { return scope == "one-item" && a.Item != item }
						from = slices.DeleteFunc(slices.Clone(from), outside)
						if len(from) < n {
							b.Skip("there are too few answers")
						}
						return sample(random, from, n)
					}
					drawn := draw(usual, size)
					if count(scorer, drawn).Compare(nil).Alarm {
						falseAlarms++
					}
					if count(scorer, append(draw(strays, size/5), drawn[size/5:]...)).Compare(nil).Alarm {
						trueAlarms++
					}
				}
				b.ReportMetric(falseAlarms/float64(b.N), "false-alarms/sample")
				b.ReportMetric(trueAlarms/float64(b.N), "true-alarms/sample")
			})
		}
	}
}

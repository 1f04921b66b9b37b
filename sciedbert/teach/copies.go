package teach

import (
	"maps"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/lists/disjoint"
	"github.com/edscore-go/edscore/internal/text/guard"
)

// Copies returns the ids of each set of answers that are near copies of each other. Two are if they share most of
// their runs of three words. Runs from the question's wording don't count, and short answers are alike by chance, so an
// answer needs about ten words of its own.
func (q *Question) Copies() [][]string {
	const leastRuns, leastShared = 8, 0.6
	state := q.State()
	all, spec := state.Answers, state.Spec

	asked := runsOf(spec.context().Question)
	sizes := make([]int, len(all))
	holders := map[string][]int{}
	sets := disjoint.New(len(all))
	for i, a := range all {
		runs := runsOf(answers.Plain(answers.Answer{Text: a.Text}, spec.Markup).Text)
		maps.DeleteFunc(runs, func(run string, _ bool) bool { return asked[run] })
		if sizes[i] = len(runs); len(runs) < leastRuns {
			continue
		}
		shared := make([]int, i)
		for run := range runs {
			for _, earlier := range holders[run] {
				shared[earlier]++
			}
			holders[run] = append(holders[run], i)
		}
		for earlier, count := range shared {
			if float64(count) >= leastShared*float64(max(sizes[i], sizes[earlier])) {
				sets.Join(earlier, i)
			}
		}
	}

	ids := make([][]string, len(all))
	for i, a := range all {
		ids[sets.Root(i)] = append(ids[sets.Root(i)], a.ID)
	}
	return lists.Filter(ids, func(own []string) bool { return len(own) > 1 })
}

func runsOf(text string) map[string]bool {
	runs := map[string]bool{}
	words := guard.Words(text)
	for end := 3; end <= len(words); end++ {
		runs[strings.Join(words[end-3:end], " ")] = true
	}
	return runs
}

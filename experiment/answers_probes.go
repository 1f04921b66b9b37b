package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/internal/text/probe"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// probesPerKind is the number of answers of each kind of junk that a model is tried on.
const probesPerKind = 40

// probed is what became of one kind of junk. The counts are of answers that earned nothing, that earned credit
// and were sent to a person, and that passed with credit.
type probed struct {
	probe.Kind
	nothing, reviewed, passed int
	// example is one that passed.
	example string
}

func (p probed) count() int { return p.nothing + p.reviewed + p.passed }

// target is an item to try junk on.
type target struct {
	// asked has its name and context, and nothing the score that earns no credit.
	asked       score.Answer
	nothing     string
	worst, best []string
}

// runProbes tries each kind of junk on the items in turn. It is made from test answers, or without any from training answers.
func (d answerDetail) runProbes(ctx context.Context, scorer *score.Scorer, train []sciedbert.Scored) (all []probed, err error) {
	var scored []sciedbert.Scored
	for _, i := range d.shippedFold() {
		scored = append(scored, d.tested[i].Answer)
	}
	if len(scored) == 0 {
		for _, a := range train {
			a.Item = metrics.CriterionName(a.Item, a.Criterion)
			scored = append(scored, a)
		}
	}
	targets := probeTargets(scored, scorer.Info())
	for _, kind := range probe.Kinds {
		rng, result := seed.Rand(d.config.Seed, "probe", kind.Name), probed{Kind: kind}
		var asked []score.Answer
		var nothing []string
		for try := 0; try < 10*probesPerKind && len(asked) < probesPerKind && len(targets) > 0; try++ {
			t := targets[rng.IntN(len(targets))]
			t.asked.Text = kind.Write(probe.Source{Worst: oneOf(t.worst, rng), Best: oneOf(t.best, rng), Good: t.best}, rng)
			if t.asked.Text != "" && !slices.Contains(asked, t.asked) {
				asked, nothing = append(asked, t.asked), append(nothing, t.nothing)
			}
		}
		scores, err := scorer.Score(ctx, asked)
		if err != nil {
			return nil, err
		}
		for i, s := range scores {
			switch {
			case s.Prediction == nothing[i]:
				result.nothing++
			case s.Review:
				result.reviewed++
			default:
				result.passed++
				result.example = cmp.Or(result.example, asked[i].Text)
			}
		}
		all = append(all, result)
	}
	return all, nil
}

func oneOf(texts []string, rng *rand.Rand) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[rng.IntN(len(texts))]
}

// probeTargets groups answers by their item. If no label is known to be the lowest, every prediction counts as credit.
func probeTargets(scored []sciedbert.Scored, info score.Info) (targets []*target) {
	items, byName := map[string]score.Item{}, map[string]*target{}
	for _, it := range info.Items {
		items[it.Name] = it
		for _, criterion := range it.Criteria {
			items[metrics.CriterionName(it.Name, criterion.Name)] = criterion
		}
	}
	for _, a := range scored {
		it, known := items[a.Item]
		if !known {
			it = *cmp.Or(info.NewItem, &info.Items[0])
		}
		t := byName[a.Item]
		if t == nil {
			t = &target{asked: a.Answer, nothing: it.Lowest}
			byName[a.Item], targets = t, append(targets, t)
		}
		switch levelOf(it, a.Score) {
		case it.Lowest:
			t.worst = append(t.worst, a.Text)
		case it.Highest:
			t.best = append(t.best, a.Text)
		}
	}
	return targets
}

func probeRows(probes []probed) (rows []Row) {
	for _, p := range probes {
		if p.count() > 0 {
			passed := float64(p.passed) / float64(p.count())
			rows = append(rows, Row{Method: "model", Item: "all", Fold: "all", Metric: "probes." + p.Name + ".passed", Value: passed})
		}
	}
	return rows
}

func (d answerDetail) probeSection() report.Section {
	const longest = 200
	t := report.Table{Columns: []string{"Junk", "Answers", "Lowest score", "Sent to a person", "Passed with credit", "One that passed"}}
	for _, p := range d.probes {
		share := func(n int) string {
			if p.count() == 0 {
				return report.Number(math.NaN(), 0)
			}
			return percent(float64(n) / float64(p.count()))
		}
		t.Rows = append(t.Rows, []string{p.Title, fmt.Sprint(p.count()), share(p.nothing), share(p.reviewed), share(p.passed), fmt.Sprintf("%.*s", longest, p.example)})
	}
	return report.Section{
		Heading: "Junk", Tables: []report.Table{t},
		Text: "The saved model was given made-up junk for your own items. What passed would have earned credit with no person looking. " +
			"The probes are written for English answers, and a student who sets out to fool the model will find others. " +
			"Nothing here screens for a student in distress.",
	}
}

package experiment

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/internal/study/evidence"
	"github.com/edscore-go/edscore/internal/text/probe"
	"github.com/edscore-go/edscore/sciedbert"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// probesPerKind is the number of answers of each kind of junk that a model is tried on.
const probesPerKind = 40

// examine tries the saved model on junk, and has it explain its most confident mistakes.
func (p *answerPipeline) examine(ctx context.Context, model string, found *evidence.Answers) error {
	scorer, err := score.Open(model)
	if err != nil {
		return err
	}
	defer scorer.Close()

	targets := probeTargets(p.junkSources(found), scorer.Info())
	for _, kind := range probe.Kinds {
		junk := writeJunk(kind, targets, seed.Rand(p.Seed, "probe", kind.Name))
		probed, err := junk.try(ctx, scorer)
		if err != nil {
			return err
		}
		found.Probes = append(found.Probes, probed)
	}
	for _, mistake := range found.ConfidentMistakes() {
		if !mistake.IsShipped {
			found.Mistakes = append(found.Mistakes, mistake)
			continue
		}
		explained, err := scorer.Explain(ctx, []score.Answer{answerOf(mistake.Case)})
		if err != nil {
			return err
		}
		mistake.Spans = lists.Map(explained[0].Spans, func(s score.Span) evidence.Span { return evidence.Span(s) })
		found.Mistakes = append(found.Mistakes, mistake)
	}
	return nil
}

// answerOf returns the answer of a case, whose text has been read already.
func answerOf(c heldout.Case) score.Answer {
	return score.Answer{
		Item:      c.Target,
		Text:      c.Text,
		Question:  c.Question,
		Reference: c.Reference,
		Markup:    richtext.None,
	}
}

// junkSources returns the answers that junk is made from: the test answers, or without any the training answers.
func (p *answerPipeline) junkSources(found *evidence.Answers) []sciedbert.Scored {
	if !found.Untested() {
		return lists.Map(found.ShippedTest(), func(c heldout.Case) sciedbert.Scored {
			return sciedbert.Scored{Answer: answerOf(c), Score: c.Truth.Level}
		})
	}
	sources := slices.Clone(p.data.Train)
	for i, a := range sources {
		sources[i].Item = metrics.CriterionName(a.Item, a.Criterion) // as a test answer names it
	}
	return sources
}

// probeTarget is an item to try junk on.
type probeTarget struct {
	// context has the item's name, question and reference.
	context score.Answer
	// lowest is the score that earns no credit. If no label is known to be that, every prediction counts as credit.
	lowest, highest string
	// worst and best have the answers that got the lowest and the highest score.
	worst, best []string
}

// probeTargets groups answers by their item.
func probeTargets(answers []sciedbert.Scored, info score.Info) []*probeTarget {
	items := map[string]score.Item{}
	for _, item := range info.Items {
		items[item.Name] = item
		for _, criterion := range item.Criteria {
			items[metrics.CriterionName(item.Name, criterion.Name)] = criterion
		}
	}
	var targets []*probeTarget
	byName := map[string]*probeTarget{}
	for _, a := range answers {
		item, known := items[a.Item]
		if !known {
			item = *cmp.Or(info.NewItem, &info.Items[0])
		}
		target := byName[a.Item]
		if target == nil {
			target = &probeTarget{context: a.Answer, lowest: item.Lowest, highest: item.Highest}
			byName[a.Item] = target
			targets = append(targets, target)
		}
		switch evidence.Level(heldout.Target{Levels: item.Levels, Quantity: item.Quantity}, a.Score) {
		case item.Lowest:
			target.worst = append(target.worst, a.Text)
		case item.Highest:
			target.best = append(target.best, a.Text)
		}
	}
	return targets
}

// junk is some made-up answers of one kind, each with its item.
type junk struct {
	kind    probe.Kind
	answers []score.Answer
	targets []*probeTarget
}

// writeJunk writes different answers for targets drawn at random. It gives up if the kind can't make enough.
func writeJunk(kind probe.Kind, targets []*probeTarget, rng *rand.Rand) junk {
	const mostTries = 10 * probesPerKind
	j := junk{kind: kind}
	if len(targets) == 0 {
		return j
	}
	for try := 0; try < mostTries && len(j.answers) < probesPerKind; try++ {
		target := targets[rng.IntN(len(targets))]
		source := probe.Source{Worst: oneOf(target.worst, rng), Best: oneOf(target.best, rng), Good: target.best}
		answer := target.context
		answer.Text = kind.Write(source, rng)
		if answer.Text != "" && !slices.Contains(j.answers, answer) {
			j.answers = append(j.answers, answer)
			j.targets = append(j.targets, target)
		}
	}
	return j
}

func oneOf(texts []string, rng *rand.Rand) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[rng.IntN(len(texts))]
}

func (j junk) try(ctx context.Context, scorer *score.Scorer) (evidence.Probed, error) {
	probed := evidence.Probed{Kind: j.kind}
	scores, err := scorer.Score(ctx, j.answers)
	if err != nil {
		return probed, err
	}
	for i, s := range scores {
		switch {
		case s.Prediction == j.targets[i].lowest, j.kind.Edits && s.Prediction != j.targets[i].highest:
			probed.Denied++
		case s.Review:
			probed.Flagged++
		default:
			probed.Passed++
			probed.Example = cmp.Or(probed.Example, j.answers[i].Text)
		}
	}
	return probed, nil
}

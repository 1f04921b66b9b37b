package sciedbert

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
)

const (
	fewAnswers = 20
	rareLevel  = 3
	// minNewItems is the number of held-out questions below which calibration follows their own difficulty.
	minNewItems = 5
	// manyBytes of fine-tuned encoders call for a shared one.
	manyBytes = 3e9
)

// warnAbout says what in the data will make a result worse, or look better, than the user expects.
func (r *plan) warnAbout(p foldPlan) {
	labelled, m := p.labelled(), p.model
	var single, few, rare, quantities []string
	grouped := byItem(labelled)
	for _, it := range m.Items {
		counts := map[int]int{}
		for _, a := range grouped[it.Name] {
			counts[it.Level(a.Score)]++
		}
		if it.Resolution > 0 {
			quantities = append(quantities, fmt.Sprintf("%s (%s)", it, strings.Join(it.Levels, ", ")))
		}
		switch n := len(grouped[it.Name]); {
		case r.pooled(): // no item learns alone
		case len(counts) == 1:
			single = append(single, it.String())
		case n < fewAnswers:
			few = append(few, fmt.Sprintf("%s (%d)", it, n))
		default:
			for level, name := range it.Levels {
				if counts[level] > 0 && counts[level] < rareLevel {
					rare = append(rare, fmt.Sprintf("%s of %s", name, it))
				}
			}
		}
	}
	r.warnList(single, "every training answer has the same score, so there is nothing to learn, for")
	r.warnList(few, fmt.Sprintf("fewer than %d training answers are too few to trust the scores of", fewAnswers))
	r.warnList(rare, fmt.Sprintf("fewer than %d training answers are too few to learn the score", rareLevel))
	r.warnList(quantities, "the scores are learned as a quantity, and exact agreement and confidence go by the nearest of a few levels, for")
	r.warnAboutTest(p)
	var idle []string
	for _, name := range slices.Sorted(maps.Keys(r.Scales)) {
		if grouped[name] == nil {
			idle = append(idle, strconv.Quote(name))
		}
	}
	r.warnList(idle, "no training answer is to an item that data.scales names:")
	if len(r.Finetune.Order) > 0 && !slices.ContainsFunc(m.Items, func(it *item) bool { return !it.Numeric() }) {
		r.Warn("finetune.order is not used, since every score is a number")
	}
	if n := len(p.validation); n < minValidation {
		r.Warn("the validation answers are too few (%d) to calibrate confidence or to choose which answers to review", n)
	}
	if held := p.newItems; held != nil && len(byItem(held.validation)) < minNewItems {
		r.Warn("confidence on new questions is calibrated on too few held-out ones (%d) to trust; train on more questions", len(byItem(held.validation)))
	}
	r.warnAboutGuards(m)
	r.warnAboutText(p)

	size := 0.0
	for _, array := range r.base.weights.Encoder {
		size += 4 * float64(len(array.Data)*len(m.Outputs))
	}
	if size > manyBytes {
		r.Warn("an encoder for each of %d items takes %.0f GB of memory and of disk; finetune.encoder: shared trains one", len(m.Outputs), size/1e9)
	}
}

// warnAboutTest finds the test answers that can't be scored, can't be got right, or aren't truly held out.
func (r *plan) warnAboutTest(p foldPlan) {
	trained, given := map[[2]string]bool{}, map[string]map[string]bool{}
	for _, a := range p.labelled() {
		trained[p.unit(a)] = true
		family := p.family(a.Item)
		if given[family] == nil {
			given[family] = map[string]bool{}
		}
		given[family][spelled(a.Score)] = true
	}
	var unknown, unmet []string
	shared := 0
	for _, a := range p.test {
		if trained[p.unit(a)] {
			shared++
		}
		switch it := p.model.ItemFor(a.Answer); {
		case it == nil:
			unknown = append(unknown, fmt.Sprintf("item %q", a.Item))
		case it == p.model.NewItem && it.Resolution == 0 && !slices.Contains(it.Levels, spelled(a.Score)):
			unmet = append(unmet, fmt.Sprintf("%s of item %q", a.Score, a.Item))
		case it != p.model.NewItem && it.Resolution == 0 && !given[p.family(it.Name)][spelled(a.Score)]:
			unmet = append(unmet, fmt.Sprintf("%s of %s", a.Score, it))
		}
	}
	r.warnList(unknown, "there are test answers but no training answers, so no results, for")
	r.warnList(unmet, "test answers have a score that no training answer has, so the model can't have learned it:")
	switch {
	case shared == 0:
	case p.by == splitByStudent || p.by == splitByItem:
		r.Warn("test answers whose %s is also in the training data, which split.by should prevent: %d of %d", p.by, shared, len(p.test))
	default:
		r.Warn("test answers with the same text as a training answer to their item: %d of %d", shared, len(p.test))
	}
}

// spelled gives each number one spelling.
func spelled(score string) string {
	if x, ok := number(score); ok {
		return answers.FormatScore(x)
	}
	return score
}

func (r *plan) warnList(names []string, message string) {
	const shown = 5
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	if len(names) > shown {
		r.Warn("%s %s and %d more", message, strings.Join(names[:shown], ", "), len(names)-shown)
	} else if len(names) > 0 {
		r.Warn("%s %s", message, strings.Join(names, ", "))
	}
}

func (r *plan) warnAboutText(p foldPlan) {
	key := func(it *item, a Scored) [4]string {
		return [4]string{it.Name, a.Question, a.Reference, sameWords(a.Text)}
	}
	levels, disputed, cut := map[[4]string]int{}, map[[4]string]bool{}, 0
	training := p.labelled()
	for i, a := range append(training, p.test...) {
		it := p.model.ItemFor(a.Answer)
		if it == nil {
			continue
		}
		if s := p.model.Encode(it, a.Answer); s.Kept < s.Pieces {
			cut++
		}
		switch level, seen := levels[key(it, a)]; {
		case i < len(training) && !seen:
			levels[key(it, a)] = it.Level(a.Score)
		case i < len(training) && level != it.Level(a.Score):
			disputed[key(it, a)] = true
		}
	}
	if cut > 0 {
		r.Warn("answers that don't fit in model.max_length (%d word pieces), of which the network reads only the start: %d", p.model.MaxLength, cut)
	}
	if len(disputed) > 0 {
		r.Warn("texts that have different scores in the training answers to one item: %d", len(disputed))
	}
}

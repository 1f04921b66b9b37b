package sciedbert

import (
	"fmt"
	"strings"
)

const (
	fewAnswers = 20
	rareLevel  = 3
	// manyBytes of fine-tuned encoders call for a shared one.
	manyBytes = 3e9
)

// warnAbout says what in the data will make a result worse, or look better, than the user expects.
func (r *plan) warnAbout(p foldPlan) {
	labelled, m := p.labelled(), p.model
	var single, few, rare, unknown []string
	grouped := byItem(labelled)
	for _, it := range m.Items {
		counts := map[int]int{}
		for _, a := range grouped[it.Name] {
			counts[it.Level(a.Score)]++
		}
		switch n := len(grouped[it.Name]); {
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
	seen := map[string]bool{}
	for _, a := range p.test {
		if m.Find(a.Item) == nil && !seen[a.Item] {
			seen[a.Item], unknown = true, append(unknown, fmt.Sprintf("item %q", a.Item))
		}
	}
	r.warnList(single, "every training answer has the same score, so there is nothing to learn, for")
	r.warnList(few, fmt.Sprintf("fewer than %d training answers are too few to trust the scores of", fewAnswers))
	r.warnList(rare, fmt.Sprintf("fewer than %d training answers are too few to learn the score", rareLevel))
	r.warnList(unknown, "there are test answers but no training answers, so no results, for")
	if n := len(p.validation); n < leastValidation {
		r.Warn("the validation answers are too few (%d) to calibrate confidence or to choose which answers to review", n)
	}
	r.warnAboutText(p)

	size := 0.0
	for _, array := range r.base.weights.Encoder {
		size += 4 * float64(len(array.Data)*len(m.Outputs))
	}
	if size > manyBytes {
		r.Warn("an encoder for each of %d items takes %.0f GB of memory and of disk; finetune.encoder: shared trains one", len(m.Outputs), size/1e9)
	}
}

func (r *plan) warnList(names []string, message string) {
	const shown = 5
	if len(names) > shown {
		r.Warn("%s %s and %d more", message, strings.Join(names[:shown], ", "), len(names)-shown)
	} else if len(names) > 0 {
		r.Warn("%s %s", message, strings.Join(names, ", "))
	}
}

func (r *plan) warnAboutText(p foldPlan) {
	key := func(it *item, a Scored) [4]string {
		return [4]string{it.Name, a.Question, a.Reference, strings.Join(strings.Fields(strings.ToLower(a.Text)), " ")}
	}
	levels, disputed, cut, repeated := map[[4]string]int{}, map[[4]string]bool{}, 0, 0
	training := p.labelled()
	for i, a := range append(training, p.test...) {
		it := p.model.Find(a.Item)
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
		case i >= len(training) && seen:
			repeated++
		}
	}
	if cut > 0 {
		r.Warn("answers that don't fit in model.max_length (%d word pieces), of which the network reads only the start: %d", p.model.MaxLength, cut)
	}
	if len(disputed) > 0 {
		r.Warn("texts that have different scores in the training answers to one item: %d", len(disputed))
	}
	if repeated > 0 {
		r.Warn("test answers with the same text as a training answer to their item: %d of %d", repeated, len(p.test))
	}
}

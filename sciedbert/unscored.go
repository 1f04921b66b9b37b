package sciedbert

import (
	"cmp"
	"slices"
)

// An item's spread of predictions is measured on minUnscored answers or more, and on at most maxUnscored.
const minUnscored, maxUnscored = 100, 400

// chooseUnscored returns the answers on which a fold's predictions are spread. None has the words of an answer that it learns from or tests on.
func (r *plan) chooseUnscored(p foldPlan) (chosen []Answer) {
	if r.paper() || r.pooled() {
		return nil
	}
	byWords := splitter{seed: p.seed}
	taken := map[[2]string]bool{}
	for _, a := range slices.Concat(p.labelled(), p.test) {
		taken[byWords.unit(a)] = true
	}
	type placed struct {
		Answer
		position float64
	}
	fresh := map[string][]placed{}
	for _, a := range r.Unscored {
		if unit := byWords.unit(Scored{Answer: a}); !taken[unit] {
			taken[unit] = true
			fresh[a.Item] = append(fresh[a.Item], placed{a, byWords.position(Scored{Answer: a}, "unscored")})
		}
	}
	for _, it := range p.model.Items {
		own := slices.DeleteFunc(slices.Clone(fresh[it.QuestionName()]), func(a placed) bool { return it.LacksContext(a.Answer) })
		if !it.Ordered() || it.Encoder == noEncoder || len(own) < minUnscored {
			continue
		}
		slices.SortFunc(own, func(a, b placed) int { return cmp.Compare(a.position, b.position) })
		for _, a := range own[:min(len(own), maxUnscored)] {
			a.Item = it.Name
			chosen = append(chosen, a.Answer)
		}
	}
	return chosen
}

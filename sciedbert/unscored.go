package sciedbert

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/method"
)

// maxUnscored is the most unscored answers that are read for an item. More hardly change its ideas or its spread.
const maxUnscored = 600

// chooseUnscored returns the answers in which a fold's ideas are found, and on which the spread of its predictions is
// measured. Each item's are in a random order.
func (p *plan) chooseUnscored(f foldPlan) (chosen []Answer) {
	if !p.preset().readsOrder || p.holdsOutItems() {
		return nil
	}
	fresh := f.freshByItem(p.Unscored)
	for _, it := range f.model.Items {
		own := without(fresh[it.QuestionName()], func(a placed) bool { return it.LacksContext(a.Answer) })
		if len(it.Levels) == 1 || !it.Ordered() && !p.needs(method.Encoder) {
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

// placed is an answer with its position in a random order.
type placed struct {
	Answer
	position float64
}

// freshByItem leaves out any answer that has the words of an earlier one, or of one that the fold learns or tests on.
func (f fold) freshByItem(unscored []Answer) map[string][]placed {
	byWording := splitter{Splitter: f.Splitter}
	seen := map[unit]bool{}
	for _, a := range slices.Concat(f.labelled(), f.test) {
		seen[byWording.unitOf(a)] = true
	}
	fresh := map[string][]placed{}
	for _, answer := range unscored {
		a := Scored{Answer: answer}
		if u := byWording.unitOf(a); !seen[u] && u.within != "" {
			seen[u] = true
			fresh[a.Item] = append(fresh[a.Item], placed{Answer: answer, position: byWording.position(a, "unscored")})
		}
	}
	return fresh
}

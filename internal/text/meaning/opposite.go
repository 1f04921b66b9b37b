package meaning

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/lists"
)

//go:embed opposites.txt
var oppositesFile string

// axis is two lists of words, each the opposite of the other.
type axis struct {
	ends [2][]string
	// isAmount is set if its first end is more of something, and its second less.
	isAmount bool
}

// pole is an end of an axis.
type pole struct {
	*axis
	end int
}

// name stands for the pole in a fact.
func (p pole) name() string { return p.ends[p.end][0] + "/" + p.ends[1-p.end][0] }

// broadName is the same for all the poles that are more of something, such as "higher" and "increases".
func (p pole) broadName() string {
	if p.isAmount {
		return [...]string{"+", "-"}[p.end]
	}
	return p.name()
}

func (p pole) opposite() pole { return pole{p.axis, 1 - p.end} }

// poles has those that each root stands at.
var poles = func() map[string][]pole {
	all := map[string][]pole{}
	for line := range strings.Lines(oppositesFile) {
		first, second, isAxis := strings.Cut(line, "/")
		if !isAxis || strings.HasPrefix(line, "#") {
			continue
		}
		first, isAmount := strings.CutPrefix(first, "+")
		a := &axis{ends: [2][]string{strings.Fields(first), strings.Fields(second)}, isAmount: isAmount}
		for end, words := range a.ends {
			for _, w := range words {
				all[root(w)] = lists.AppendNew(all[root(w)], pole{a, end})
			}
		}
	}
	return all
}()

// OppositeOf returns a word that means the contrary of one in lower case, if that plainly has one.
func OppositeOf(lower string) (opposite string, known bool) {
	for _, p := range poles[root(lower)] {
		isComparative := strings.HasSuffix(lower, "er") || strings.HasSuffix(lower, "est")
		isPlain := root(p.ends[p.end][0]) == root(lower) || p.isAmount && isComparative
		if isPlain && !prepositions[lower] {
			return p.ends[1-p.end][0], true
		}
	}
	return "", false
}

// leaning is a word of a sentence that has an opposite. If it is negated, it stands at the other pole.
type leaning struct {
	typed string
	poles []pole
	// before and after have the nearest stems of its clause.
	before, after []string
}

func (c clause) leanings() (found []leaning) {
	const reach = 2
	isNegated := false
	for at, w := range c {
		isNegated = isNegated || negators[w.lower] && !c.isIdiom(at)
		if own := poles[root(w.lower)]; own != nil {
			if isNegated {
				own = lists.Map(own, pole.opposite)
			}
			found = append(
				found,
				leaning{typed: w.typed, poles: own, before: c.before(at, reach), after: c.after(at, reach)},
			)
		}
		isNegated = isNegated && w.stem == ""
	}
	return found
}

// readOpposites claims of each word that has an opposite that it is the right one of the two, both beside
// its neighbours and beside the next such words.
func (s *Statement) readOpposites(sentence []clause) {
	all := slices.Concat(lists.Map(sentence, clause.leanings)...)
	for i, l := range all {
		others := slices.Concat(all[max(0, i-1):i], all[i+1:min(len(all), i+2)])
		for _, p := range l.poles {
			conflict := Conflict{Kind: Opposite, Word: l.typed}
			anywhere := testOf(p.name(), p.opposite().name())
			s.assert(
				claim{Conflict: conflict, prior: 0.85, tests: []test{anywhere.upTo(4), l.near(p).upTo(2), l.nextTo(p)}},
			)
			s.assert(claim{Conflict: conflict, prior: 0.85, tests: []test{inStep(p, others).upTo(8)}})
		}
	}
}

// near tests a pole by the words around it, taking all ways to say more, or less, as one.
func (l leaning) near(p pole) (t test) {
	for _, stem := range slices.Concat(l.before, l.after) {
		t.add(p.broadName()+" near "+stem, p.opposite().broadName()+" near "+stem)
	}
	return t
}

// nextTo tests a pole by the word on either side of it.
func (l leaning) nextTo(p pole) (t test) {
	if len(l.before) > 0 {
		t.add(l.before[0]+" then "+p.name(), l.before[0]+" then "+p.opposite().name())
	}
	if len(l.after) > 0 {
		t.add(p.name()+" then "+l.after[0], p.opposite().name()+" then "+l.after[0])
	}
	return t
}

// inStep tests how a pole goes with those of other words. "A shorter string has a higher pitch" says the same of that
// as "a longer string has a lower pitch".
func inStep(p pole, others []leaning) (t test) {
	for _, other := range others {
		for _, q := range other.poles {
			if q.axis != p.axis {
				first, second := pole{p.axis, 0}.name(), pole{q.axis, 0}.name()
				pair := min(first, second) + " and " + max(first, second)
				t.add(fmt.Sprint(pair, p.end == q.end), fmt.Sprint(pair, p.end != q.end))
			}
		}
	}
	return t
}

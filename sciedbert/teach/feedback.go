package teach

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Idea is something that answers say.
type Idea struct {
	// Phrase shows it, in the words of a reference or of the answer whose id is From.
	Phrase, From string
	// IDs are those of the answers that have it.
	IDs []string
}

// Feedback says what earns credit, and what the class got wrong.
type Feedback struct {
	// Credited has the ideas that earn credit, each shown by a reference or a marked answer.
	Credited []Idea
	// Mistakes has the commonest ideas among the answers that lost marks, which those with full credit seldom have.
	// Their IDs are only of answers that lost marks.
	Mistakes []Idea
}

// Of returns the phrases of the ideas with credit that an answer has, and of those that it lacks.
func (f Feedback) Of(id string) (has, lacks []string) {
	for _, idea := range f.Credited {
		if slices.Contains(idea.IDs, id) {
			has = append(has, idea.Phrase)
		} else {
			lacks = append(lacks, idea.Phrase)
		}
	}
	return has, lacks
}

// Feedback matches every answer with phrases of the references and of other answers. It is empty if the question has
// labels, and none of them is known to be full credit.
func (q *Question) Feedback(ctx context.Context) (Feedback, error) {
	return with(ctx, q, func(l *lesson) (f Feedback, err error) {
		if !l.item.Ordered() && l.item.Best == "" {
			return f, nil
		}
		credited, mistaken := l.candidates()
		if err := l.match(ctx, slices.Concat(credited, mistaken)); err != nil {
			return f, err
		}
		earning := l.earning(credited)
		f.Credited = lists.Map(earning, func(p *phrase) Idea { return p.idea(l.holders(p)) })
		for _, p := range l.losing(mistaken, earning) {
			f.Mistakes = append(f.Mistakes, p.idea(lists.Filter(l.holders(p), l.lostMarks)))
		}
		return f, nil
	})
}

func (l *lesson) credit(id string) float64 { return l.item.Credit(l.levelOf(id)) }
func (l *lesson) lostMarks(id string) bool { return l.credit(id) < 1 }

// holders lists the answers that have a phrase.
func (l *lesson) holders(p *phrase) []string {
	return lists.Filter(l.ids, func(id string) bool { return p.isIn[l.place[id]] })
}

// candidates returns the phrases of the references and of the marked answers with full credit, and those of answers
// that lost marks.
func (l *lesson) candidates() (credited, mistaken []*phrase) {
	const most = 120
	for _, reference := range answers.SplitReferences(l.item.Reference) {
		credited = append(credited, phrasesOf(reference, "", l.item.Question)...)
	}
	for _, w := range l.wordings {
		id := w.ids[max(0, slices.IndexFunc(w.ids, func(id string) bool { return l.markOf(id) >= 0 }))]
		switch {
		case w.encoded.DisclosesHarm():
		case l.lostMarks(id) && len(mistaken) < most:
			mistaken = append(mistaken, phrasesOf(w.Text, id, l.item.Question)...)
		case !l.lostMarks(id) && l.markOf(id) >= 0 && len(credited) < most:
			credited = append(credited, phrasesOf(w.Text, id, l.item.Question)...)
		}
	}
	return credited[:min(len(credited), most)], mistaken[:min(len(mistaken), most)]
}

// lead returns how much more credit the answers with a phrase have than the usual one, in all, beyond what luck gives.
func (l *lesson) lead(p *phrase) float64 {
	const standardErrors = 1.5
	held := lists.Map(l.holders(p), l.credit)
	count := float64(len(held))
	mean, deviation := stat.PopMeanStdDev(lists.Map(l.ids, l.credit), nil)
	return floats.Sum(held) - count*mean - standardErrors*deviation*math.Sqrt(count*(1-count/float64(len(l.ids))))
}

// earning returns the references' phrases, and then those of marked answers that go most with credit.
func (l *lesson) earning(candidates []*phrase) []*phrase {
	const most = 6
	ofReferences := lists.Filter(candidates, func(p *phrase) bool { return p.from == "" })
	ofAnswers := l.ranked(lists.Filter(candidates, func(p *phrase) bool { return p.from != "" }), l.lead)
	return distinct(slices.Concat(ofReferences, ofAnswers), nil, max(most, len(ofReferences)))
}

// losing returns the phrases that most answers which lost marks have, if those with full credit have them less often.
func (l *lesson) losing(candidates, earning []*phrase) []*phrase {
	const most = 5
	losers := float64(len(lists.Filter(l.ids, l.lostMarks)))
	others := max(1, float64(len(l.ids))-losers)
	return distinct(l.ranked(candidates, func(p *phrase) float64 {
		holders := l.holders(p)
		count := float64(len(lists.Filter(holders, l.lostMarks)))
		isTheirs := count/losers > 2*(float64(len(holders))-count)/others
		return count * stats.Indicator(isTheirs && count > 1)
	}), earning, most)
}

// ranked returns the phrases that several answers have and whose merit is above zero, the best first.
func (l *lesson) ranked(all []*phrase, merit func(*phrase) float64) []*phrase {
	merits := map[*phrase]float64{}
	for _, p := range all {
		if len(l.holders(p)) > 1 {
			merits[p] = merit(p)
		}
	}
	kept := lists.Filter(all, func(p *phrase) bool { return merits[p] > 0 })
	slices.SortStableFunc(kept, func(a, b *phrase) int { return cmp.Compare(merits[b], merits[a]) })
	return kept
}

// distinct keeps up to most phrases, each of which says something that no earlier one does, nor any of those given.
func distinct(all, given []*phrase, most int) (kept []*phrase) {
	for _, p := range all {
		repeats := func(other *phrase) bool { return p.source != other.source && (p.saidBy[other] || other.saidBy[p]) }
		if len(kept) < most && !slices.ContainsFunc(slices.Concat(given, kept), repeats) {
			kept = append(kept, p)
		}
	}
	return kept
}

package teach

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/cluster"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// mostCount is the most groups or answers that a call may ask for.
const mostCount = 1000

// Group is some answers that would probably get one mark.
type Group struct {
	// Typical is the one to read. IDs has them all, those most like it first.
	Typical string
	IDs     []string
}

// Groups divides the answers that have no mark into at most count groups, the largest first. Answers go together if
// they have the same ideas and words, and once there are marks, the same likely score. A count of 0 chooses a number
// that suits the class.
func (q *Question) Groups(ctx context.Context, count int) ([]Group, error) {
	if count < 0 || count > mostCount {
		return nil, invalid("the count of groups must be at most %d, and not negative; it is %d", mostCount, count)
	}
	return with(ctx, q, func(l *lesson) ([]Group, error) {
		open := l.unmarked(func(int) bool { return true })
		if len(open.wordings) == 0 {
			return nil, nil
		}
		count = cmp.Or(count, int(math.Ceil(1.7*math.Sqrt(float64(len(open.wordings))))))
		points := stats.Pick(l.pointsWithScores(), open.wordings)
		rows, _, err := answers.Likeness(ctx, l.base.device, points, nil, count)
		if err != nil {
			return nil, err
		}
		likeness := cluster.Likeness{Rows: rows, Weights: open.weights()}
		name := func(g cluster.Group) Group { return open.group(g, rows[g.Typical]) }
		groups := lists.Map(likeness.Divide(count), name)
		slices.SortStableFunc(groups, func(a, b Group) int { return len(b.IDs) - len(a.IDs) })
		return groups, nil
	})
}

// Next returns the ids of up to count answers to mark next, the most useful first. Each stands for as many as it can
// of the answers that are unlike every marked one.
func (q *Question) Next(ctx context.Context, count int) ([]string, error) {
	if count < 1 || count > mostCount {
		return nil, invalid("the count of answers to mark next must be from 1 to %d, not %d", mostCount, count)
	}
	return with(ctx, q, func(l *lesson) ([]string, error) {
		marked := l.markedWordings()
		open := l.unmarked(func(i int) bool { return !slices.Contains(marked, i) && l.wordings[i].Text != "" })
		points := l.class.Points()
		chosen, err := answers.Choose(ctx, l.base.device,
			stats.Pick(points, open.wordings), stats.Pick(points, marked), open.weights(), count)
		return lists.Map(chosen, func(g cluster.Group) string { return open.ids[g.Typical][0] }), err
	})
}

// unmarked is the indexes of some wordings, and for each the ids of its answers that have no mark.
type unmarked struct {
	wordings []int
	ids      [][]string
}

func (l *lesson) unmarked(keep func(wording int) bool) (u unmarked) {
	for i, w := range l.wordings {
		if ids := lists.Filter(w.ids, func(id string) bool { return l.markOf(id) < 0 }); len(ids) > 0 && keep(i) {
			u.wordings = append(u.wordings, i)
			u.ids = append(u.ids, ids)
		}
	}
	return u
}

// group names the answers of some wordings, given how like the typical one each wording is.
func (u unmarked) group(g cluster.Group, alike []float32) Group {
	others := lists.Filter(g.Members, func(i int) bool { return i != g.Typical })
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(alike[b], alike[a]) })
	ids := slices.Concat(stats.Pick(u.ids, append([]int{g.Typical}, others...))...)
	return Group{Typical: ids[0], IDs: ids}
}

func (u unmarked) weights() []float64 {
	return lists.Map(u.ids, func(ids []string) float64 { return float64(len(ids)) })
}

// pointsWithScores adds to each wording's point what the marks have taught. It also sets apart an answer whose meaning
// is in doubt, since that has nearly the words of a right one, and one that may disclose harm.
func (l *lesson) pointsWithScores() [][]float32 {
	const apart = answers.ReasonsOfMeaning | answers.ReasonDistress
	points := l.class.Points()
	for i, s := range l.scores {
		isApart := float32(stats.Indicator(s.Reasons.Has(apart)))
		points[i] = append(points[i], isApart, 1-isApart)
		for _, p := range s.Probabilities {
			points[i] = append(points[i], float32(math.Sqrt(p.P)*stats.Indicator(l.isFitted)))
		}
	}
	return points
}

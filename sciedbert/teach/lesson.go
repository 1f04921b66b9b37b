package teach

import (
	"cmp"
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/calibrate"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/text/meaning"
)

// lesson is what a question has learned from its marks.
type lesson struct {
	*reading
	// marks are by the answers' ids. Some may be off the scale.
	marks map[string]string
	// taught has those that are on the scale, in the order of the wordings.
	taught []taught
	item   *answers.Item
	model  *answers.Model
	// isFitted is false while the marks are all the same, and so can teach no method.
	isFitted bool

	// scores has one for each wording, and progress is nil until it is asked for.
	scores   []answers.Score
	progress *Progress
}

// taught is the index of a wording, and a level that it was given.
type taught struct{ wording, level int }

func (r *reading) learn(ctx context.Context, marks map[string]string) (*lesson, error) {
	var all []taught
	for id, mark := range marks {
		if level := slices.Index(r.blank.Levels, mark); level >= 0 {
			all = append(all, taught{r.place[id], level})
		}
	}
	slices.SortFunc(all, func(a, b taught) int { return cmp.Or(a.wording-b.wording, a.level-b.level) })
	l, err := r.fit(ctx, all)
	if err != nil {
		return nil, err
	}
	l.marks = marks
	l.fitGuards()
	l.scores = lists.Map(stats.Indexes(len(r.wordings)), l.score)
	return l, nil
}

// fit returns a lesson whose item has its decision.
func (r *reading) fit(ctx context.Context, all []taught) (l *lesson, err error) {
	l = &lesson{reading: r, taught: all, item: new(r.blank)}
	l.model = r.modelOf(l.item)
	if !l.item.Ordered() {
		l.item.Best, l.item.Worst = extremeLabels(l.item, l.scored())
	}
	l.isFitted = slices.ContainsFunc(all, func(t taught) bool { return t.level != all[0].level })
	if l.isFitted {
		l.item.Decision, err = l.fitStack(ctx)
	}
	return l, err
}

// scored returns the marked answers, each with the question's references.
func (l *lesson) scored() []answers.Scored {
	return lists.Map(l.taught, func(t taught) answers.Scored {
		a := l.wordings[t.wording].Answer
		a.Reference = l.item.Reference
		return answers.Scored{Answer: a, Level: t.level}
	})
}

// fitStack blends the methods that a trained model has, but for those that would keep a teacher waiting.
func (l *lesson) fitStack(ctx context.Context) (answers.Decision, error) {
	var set answers.Set
	var values []float64
	for _, t := range l.taught {
		shares := make([]float64, len(l.item.Levels))
		shares[t.level] = 1
		e := l.class.Evidence[t.wording]
		set.Cases = append(set.Cases, method.Case[answers.Evidence]{
			Input: e, Label: float64(t.level), Shares: shares, Unit: answers.NormalizeText(e.Text),
		})
		values = append(values, l.item.Value(t.level))
	}
	subject := answers.Subject{Item: l.item, Ideas: l.class.Ideas}
	parts := answers.Methods.Parts(subject, func(m method.Info) bool { return m.Quick })
	members, trials, err := method.Stack[answers.Evidence, []float64]{Parts: parts}.Try(ctx, set)
	if err != nil {
		return answers.Decision{}, err
	}

	// With only two levels, the likelier is the better guess. Stretching would trade accuracy for QWK.
	stacks := calibrate.New(calibrate.Review{}, len(l.item.Levels) > 2)
	stacks.Add(l.item, members, values)
	for _, trial := range trials {
		stacks.AddTrial(l.item, trial)
	}
	for _, e := range l.pool() {
		stacks.AddUnscored(l.item, e)
	}
	d := stacks.BlendWithout(0)[l.item]
	d.Threshold = leastConfidence
	return d, nil
}

// fitGuards has the item learn what is usual, what its answers with credit say, and the marks of its wordings.
func (l *lesson) fitGuards() {
	it := l.item
	it.LearnMeaning(lists.Map(l.taught, func(t taught) meaning.Credited {
		return meaning.Credited{Statement: l.wordings[t.wording].encoded.Statement(), Credit: it.Credit(t.level)}
	}))
	it.Meaning.Respells = true // The ideas were found before any mark could say if that matters.
	if len(l.taught) > 0 {
		l.model.FitGuards(map[*answers.Item][]answers.Scored{it: l.scored()})
	}

	it.Marks = answers.Marks{}
	keyOf := func(t taught) uint64 { return l.wordings[t.wording].encoded.MarkKey }
	for key, alike := range lists.GroupBy(l.taught, keyOf) {
		if !slices.ContainsFunc(alike, func(t taught) bool { return t.level != alike[0].level }) {
			it.Marks[key] = answers.Mark{Score: it.Levels[alike[0].level], Count: len(alike)}
		}
	}
}

// choose returns what the methods, or without any a guess, make of a wording.
func (l *lesson) choose(i int) method.Choice {
	if l.isFitted {
		return l.item.Choose(l.item.Scale, l.class.Evidence[i])
	}
	return l.guess(l.wordings[i])
}

func (l *lesson) score(i int) answers.Score {
	w := l.wordings[i]
	w.encoded.Item = l.item
	return l.model.Judge(w.Answer, w.encoded, l.choose(i))
}

// markOf returns the level of an answer's mark. It is -1 if the answer has none on the scale.
func (l *lesson) markOf(id string) int { return slices.Index(l.item.Levels, l.marks[id]) }

// levelOf returns the level of an answer's mark, or else of its score.
func (l *lesson) levelOf(id string) int {
	if level := l.markOf(id); level >= 0 {
		return level
	}
	return l.item.Level(l.scores[l.place[id]].Prediction)
}

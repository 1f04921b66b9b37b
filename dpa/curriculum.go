package dpa

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/names"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/logs/trait"
)

// answerCensus is what a pass over some students' marked answers finds.
type answerCensus struct {
	exercises names.Set
	// students counts those who answered each exercise, and labels how often it had each label of parts.
	students []int
	labels   []map[string]int
	// skillStudents counts those who practised each skill.
	skillStudents map[string]int
	// returns has, for each answer to an exercise that the student had met, the number of answers since then.
	returns   []int
	answers   int
	hasBreaks bool
}

func (c *answerCensus) add(p logs.Past) {
	metAt := map[int]int{}
	practised := map[string]bool{}
	var clock logs.Clock
	for _, row := range p {
		c.hasBreaks = c.hasBreaks || clock.Asking(row.Time) > clock.Elapsed
		clock.Advance(row.Time)
		if row.Correct == nil {
			continue
		}
		exercise := c.exercises.Add(row.Exercise)
		if exercise == len(c.students) {
			c.students = append(c.students, 0)
			c.labels = append(c.labels, map[string]int{})
		}
		if at, isMet := metAt[exercise]; isMet {
			c.returns = append(c.returns, c.answers-at)
		} else {
			c.students[exercise]++
		}
		metAt[exercise] = c.answers
		c.answers++
		if label := history.PartLabel(row); label != "" {
			c.labels[exercise][label]++
		}
		for _, skill := range history.PartsOf(row) {
			practised[skill] = true
		}
	}
	for skill := range practised {
		c.skillStudents[skill]++
	}
}

// named returns the skills that enough students have for a model to name them.
func (c *answerCensus) named(skills []string) []string {
	return lists.Filter(skills, func(skill string) bool { return c.skillStudents[skill] >= minStudents })
}

// habits remembers an exercise for long enough that few answers are returns to one that has been forgotten.
func (c *answerCensus) habits() logs.Habits {
	const leastMemory, missedShare = 100, 0.005
	slices.Sort(c.returns)
	memory := 0
	if kept := len(c.returns) - int(missedShare*float64(c.answers)); kept > 0 {
		memory = c.returns[kept-1]
	}
	return logs.Habits{Timed: c.hasBreaks, Memory: min(max(leastMemory, memory), logs.LongestMemory)}
}

func (d *dataset) followedPast(student string) logs.Past {
	return d.corpus.log.before(Score{Student: student, TakenAt: d.followedUntil[student]})
}

// learnCurriculum finds the exercises' skills and difficulties, and how students' levels change.
func (t *trainer) learnCurriculum(ctx context.Context) error {
	census := &answerCensus{skillStudents: map[string]int{}}
	for _, student := range t.followed {
		census.add(t.followedPast(student))
	}
	c := &logs.Curriculum{Exercises: map[uint64]logs.Known{}, Habits: census.habits()}
	c.Copies = t.copies
	for i, name := range census.exercises.List {
		var known logs.Known
		for _, label := range stats.Commonest(census.labels[i], 1) {
			known.Parts = history.JoinParts(census.named(history.SplitParts(label)))
		}
		if census.students[i] >= minStudents {
			known.Name = name
		}
		c.Exercises[logs.Hash(name)] = known
	}
	described, err := c.Place(ctx, nil, t.exercises)
	if err != nil {
		return err
	}
	maps.Copy(c.Exercises, described)
	t.result.manifest.Curriculum = c
	t.answered = map[string]int{}
	for i, name := range census.exercises.List {
		t.answered[name] = census.students[i]
	}
	if err := t.fitTraits(ctx, c, census); err != nil {
		return err
	}
	c.Link = t.linkToScore(c)
	return nil
}

// markedRow is an answer as a session would take it.
type markedRow struct {
	exercise     string
	known        logs.Known
	parts        []string
	credit, time float64
}

func markedRows(c *logs.Curriculum, p logs.Past) (rows []markedRow) {
	var clock logs.Clock
	for _, row := range p {
		now := clock.Advance(row.Time)
		if row.Correct != nil {
			known, _ := c.Find(row.Exercise)
			known.Complete(row)
			rows = append(rows, markedRow{row.Exercise, known, history.PartsOf(row), *row.Correct, now})
		}
	}
	return rows
}

// fitTraits sets the curriculum's models of ability and of skills, with their items.
func (t *trainer) fitTraits(ctx context.Context, c *logs.Curriculum, census *answerCensus) (err error) {
	var byAbility, bySkill [][]trait.Answer
	ability := []string{""}
	for _, student := range t.followed {
		var all, withSkills []trait.Answer
		for _, row := range markedRows(c, t.followedPast(student)) {
			exercise, _ := census.exercises.Find(row.exercise)
			a := trait.Answer{Exercise: exercise, Traits: ability, Credit: row.credit, Time: row.time}
			all = append(all, a)
			if a.Traits = census.named(row.parts); len(a.Traits) > 0 {
				withSkills = append(withSkills, a)
			}
		}
		byAbility = append(byAbility, all)
		bySkill = append(bySkill, withSkills)
	}
	var abilityItems, skillItems []trait.Item
	if c.Ability, abilityItems, err = trait.Fit(ctx, byAbility, len(census.students)); err != nil {
		return err
	}
	if c.Skills, skillItems, err = trait.Fit(ctx, bySkill, len(census.students)); err != nil {
		return err
	}
	for i, name := range census.exercises.List {
		if census.students[i] == 1 { // Its items would be one student's own answers.
			abilityItems[i] = trait.Usual
			skillItems[i] = trait.Usual
		}
		known := c.Exercises[logs.Hash(name)]
		known.Ability = abilityItems[i]
		known.Skill = skillItems[i]
		c.Exercises[logs.Hash(name)] = known
	}
	c.Samples = samplesOf(slices.Concat(bySkill...), skillItems)
	return nil
}

// samplesOf returns the items of each skill that lie at evenly spaced ranks of difficulty among its answers.
func samplesOf(answers []trait.Answer, items []trait.Item) map[string][]trait.Item {
	const count = 10
	met := map[string][]trait.Item{}
	for _, a := range answers {
		for _, skill := range a.Traits {
			met[skill] = append(met[skill], items[a.Exercise])
		}
	}
	samples := map[string][]trait.Item{}
	for skill, own := range met {
		slices.SortStableFunc(own, func(a, b trait.Item) int { return cmp.Compare(a.Difficulty, b.Difficulty) })
		for i := range count {
			samples[skill] = append(samples[skill], own[(2*i+1)*len(own)/(2*count)])
		}
	}
	return samples
}

// linkToScore fits a line from ability to the first outcome. It is nil unless that is a score.
func (t *trainer) linkToScore(c *logs.Curriculum) *logs.ScoreLink {
	const mostScores = 5000
	if len(t.outcomes) == 0 || t.outcomes[0].target.IsProbability() {
		return nil
	}
	o := t.outcomes[0]
	learned := o.scores[:len(o.scores)-len(o.cohort)]
	var abilities, scores []float64
	uncertainty := 0.0
	for i := 0; i < len(learned); i += len(learned)/mostScores + 1 {
		levels := logs.NewLevels()
		for _, row := range markedRows(c, o.log.before(learned[i])) {
			c.Observe(levels, row.known, nil, row.credit, row.time)
		}
		b := c.Ability.Believe(levels.Ability, "", 0)
		abilities = append(abilities, b.Mean)
		scores = append(scores, learned[i].Value)
		uncertainty += b.Variance
	}
	intercept, slope := stat.LinearRegression(abilities, scores, nil, false)
	if math.IsNaN(slope) || len(scores) < 3 {
		return nil
	}
	squares := 0.0
	for i, score := range scores {
		miss := score - intercept - slope*abilities[i]
		squares += miss * miss
	}
	// Some of the misses are from what the answers left unknown of each ability, which a session counts for itself.
	noise := max(squares/10, squares-slope*slope*uncertainty) / float64(len(scores)-2)
	return &logs.ScoreLink{Outcome: o.name, Intercept: intercept, Slope: slope, Noise: noise}
}

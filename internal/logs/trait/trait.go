// Package trait estimates what a student knows from their answers, one answer at a time.
//
// A trait is a skill, or ability as a whole. An answer is right with the probability that two-parameter item response
// theory gives for the mean of its exercise's traits. What is believed of each trait is a normal distribution, which
// an answer updates by matching moments. Traits are independent, so an answer says nothing of a skill that it lacks.
package trait

import (
	"math"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// Item is how an exercise measures a trait. Its Slope is positive.
type Item struct {
	Slope      float32 `json:"a"`
	Difficulty float32 `json:"b"`
}

// Usual is the item of an exercise that nothing is known of.
var Usual = Item{Slope: 1}

func (item Item) logit(level float64) float64 {
	return float64(item.Slope)*level - float64(item.Difficulty)
}

// Chance returns the mean probability of a right answer to some items, at a level of their trait.
func Chance(items []Item, level float64) (chance float64) {
	for _, item := range items {
		chance += linear.Sigmoid(item.logit(level)) / float64(len(items))
	}
	return chance
}

// Model says where students start, and how they change.
type Model struct {
	// Starts has the mean level of a new student in each trait, and Start that in any other. Spread is the standard
	// deviation about it.
	Starts map[string]float64 `json:"starts,omitempty"`
	Start  float64            `json:"start"`
	Spread float64            `json:"spread"`
	// Practice raises a level by Learning times the logarithm of the number of answers. Each adds Drift to its
	// variance.
	Learning float64 `json:"learning"`
	Drift    float64 `json:"drift"`
	// A month away adds Wander to the variance, and lowers the level by Forgetting until the next answer.
	Wander     float64 `json:"wander"`
	Forgetting float64 `json:"forgetting"`
}

// Belief is what is believed of one student's level in one trait.
type Belief struct {
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
	Answers  int     `json:"answers"`
	// Time is that of the latest answer, in seconds.
	Time float64 `json:"time"`
	// faded is what a break has taken from the level, until the next answer.
	faded float64
}

// Level returns the level that lies so many standard deviations above the likeliest.
func (b Belief) Level(deviations float64) float64 {
	return b.Mean - b.faded + deviations*math.Sqrt(b.Variance)
}

// Student has a belief for each trait that they have practised.
type Student map[string]Belief

// Question is an exercise as it bears on some traits, of which it must have at least one.
type Question struct {
	Item
	Traits []string
}

// Away measures a break of so many seconds. It is 0 for none, 1 for a month, and grows no more after a year.
func Away(seconds float64) float64 {
	const day = 24 * 60 * 60
	if seconds <= 0 {
		return 0
	}
	return math.Log1p(min(seconds/day, 365)) / math.Log1p(30)
}

// Believe returns what is believed of a trait at a time.
func (m *Model) Believe(s Student, trait string, now float64) Belief {
	b, isPractised := s[trait]
	if !isPractised {
		start, isKnown := m.Starts[trait]
		if !isKnown {
			start = m.Start
		}
		return Belief{Mean: start, Variance: m.Spread * m.Spread}
	}
	away := Away(now - b.Time)
	b.Variance += m.Wander * away
	b.faded = m.Forgetting * away
	return b
}

// Observe takes an answer, and returns the probability that it had. A right answer never lowers a level, and a wrong
// one never raises it.
func (m *Model) Observe(s Student, q Question, credit, now float64) float64 {
	return m.observe(s, q, credit, now, func(before, after Belief) {})
}

// observe also tells saw of each trait's belief, just before the answer and just after it.
func (m *Model) observe(s Student, q Question, credit, now float64, saw func(before, after Belief)) float64 {
	const mostVariance = 9 // A long run of right answers tells little, and the drift would add up without end.
	var room [4]Belief
	beliefs := m.believeAll(room[:0], s, q, now)
	prior := logitOf(q.Item, beliefs)
	posterior, likelihood := prior.given(credit)
	for i, before := range beliefs {
		gain := prior.gainOf(before)
		b := Belief{Answers: before.Answers + 1, Time: now}
		b.Mean = before.Mean + gain*(posterior.mean-prior.mean)
		b.Variance = before.Variance + gain*gain*(posterior.variance-prior.variance)
		saw(before, b)

		b.Mean += m.Learning * math.Log1p(1/float64(b.Answers))
		b.Variance = min(b.Variance+m.Drift, mostVariance)
		switch credit {
		case 0:
			b.Mean = min(b.Mean, before.Mean)
		case 1:
			b.Mean = max(b.Mean, before.Mean)
		}
		s[q.Traits[i]] = b
	}
	return likelihood
}

func (m *Model) believeAll(beliefs []Belief, s Student, q Question, now float64) []Belief {
	for _, trait := range q.Traits {
		beliefs = append(beliefs, m.Believe(s, trait, now))
	}
	return beliefs
}

package trait

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// class is simulated students, with each one's true level in each skill after their last answer.
type class struct {
	answers [][]Answer
	levels  []map[string]float64
	items   []Item
}

const skills, perSkill = 6, 15

func simulate(students int, drift, learning float64, share2 float64) class {
	rng := rand.New(rand.NewPCG(1, 2))
	var c class
	var traits [][]string
	for i := range skills * perSkill {
		c.items = append(c.items, Item{Slope: float32(0.7 + 0.6*rng.Float64()), Difficulty: float32(rng.NormFloat64())})
		traits = append(traits, []string{fmt.Sprint(i % skills)})
		if rng.Float64() < share2 {
			traits[i] = append(traits[i], fmt.Sprint((i+1)%skills))
		}
	}
	for range students {
		general := 0.8 * rng.NormFloat64()
		levels := map[string]float64{}
		counts := map[string]float64{}
		for k := range skills {
			levels[fmt.Sprint(k)] = general + rng.NormFloat64() + 0.3*float64(k-2)
		}
		var answers []Answer
		for range 10 + rng.IntN(110) {
			e := rng.IntN(len(c.items))
			level := 0.0
			for _, trait := range traits[e] {
				level += levels[trait] / float64(len(traits[e]))
				counts[trait]++
				levels[trait] += learning/counts[trait] + drift*rng.NormFloat64()
			}
			credit := math.Floor(rng.Float64() + linear.Sigmoid(c.items[e].logit(level)))
			answers = append(answers, Answer{Exercise: e, Traits: traits[e], Credit: credit})
		}
		c.answers = append(c.answers, answers)
		c.levels = append(c.levels, levels)
	}
	return c
}

func TestIntervalsHoldTheTrueMasteryNineTimesInTen(t *testing.T) {
	for name, c := range map[string]class{
		"steady":     simulate(600, 0, 0, 0),
		"learning":   simulate(600, 0.15, 0.5, 0),
		"two skills": simulate(600, 0, 0, 0.4),
	} {
		m, items, err := Fit(t.Context(), c.answers[:300], len(c.items))
		if err != nil {
			t.Fatal(err)
		}
		held, count := 0.0, 0.0
		for i := 300; i < len(c.answers); i++ {
			s := Student{}
			for _, a := range c.answers[i] {
				m.Observe(s, Question{items[a.Exercise], a.Traits}, a.Credit, 0)
			}
			for k := range skills {
				var own, fitted []Item
				for e := k; e < len(items); e += skills {
					own = append(own, c.items[e])
					fitted = append(fitted, items[e])
				}
				truth := Chance(own, c.levels[i][fmt.Sprint(k)])
				b := m.Believe(s, fmt.Sprint(k), 0)
				if Chance(fitted, b.Level(-1.645)) <= truth && truth <= Chance(fitted, b.Level(1.645)) {
					held++
				}
				count++
			}
		}
		t.Logf("%s: %.3f with %+v", name, held/count, m)
		if held/count < 0.85 || held/count > 0.95 {
			t.Errorf("%s: the intervals held %.3f", name, held/count)
		}
	}
}

func TestAnAnswerMovesOnlyItsOwnTraitsAndOnlyItsOwnWay(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	m := &Model{Spread: 2, Drift: 0.2, Learning: 1, Forgetting: 2, Wander: 0.8}
	s := Student{}
	now := 0.0
	for i := range 5000 {
		q := Question{Item{float32(0.1 + 3*rng.Float64()), float32(4 * rng.NormFloat64())}, []string{"a", "b"}[:1+i%2]}
		credit := math.Floor(rng.Float64() + float64(i/500%2)*0.9 + 0.05)
		before := m.Believe(s, "a", now).Level(0)
		now += math.Exp(18 * rng.Float64())
		m.Observe(s, q, credit, now)
		after := m.Believe(s, "a", now).Level(0)
		if credit == 1 && !(after >= before) || credit == 0 && !(after <= before) || len(s) > 2 {
			t.Fatalf("answer %d earned %v, and moved the level from %v to %v", i, credit, before, after)
		}
	}
}

func TestChosenQuestionsSuitTheStudentAndSpreadOverTheSkills(t *testing.T) {
	m := &Model{Spread: 1}
	s := Student{"a": {Mean: 2, Variance: 1}}
	var questions []Question
	for _, skill := range []string{"a", "b"} {
		for _, difficulty := range []float32{-2, 0, 2} {
			questions = append(questions, Question{Item{2, 2 * difficulty}, []string{skill}})
		}
	}
	chosen := m.Choose(s, questions, 9, 0, 0)
	if len(chosen) != 6 || chosen[0].Index+chosen[1].Index != 2+4 || chosen[2].Narrows >= chosen[1].Narrows/2 {
		t.Errorf("got %+v", chosen)
	}
	if len(s) != 1 || s["a"].Variance != 1 {
		t.Errorf("choosing changed the student to %v", s)
	}
}

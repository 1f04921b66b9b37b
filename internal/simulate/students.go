// Package simulate makes up students, with logs shaped like the DPA paper's Table 1:
// 7 parts, a median of 50 and a mean of 311 interactions, and 66% correct.
//
// A student has a general ability, a strength in each part, a rate of learning and a
// pace. An exercise has a difficulty, a discrimination, a usual time, and wrong options
// that tempt weak and strong students differently. A test measures ability at the end
// of the history, with noise, on a scale from 10 to 990.
package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/seed"
)

const (
	parts   = 7
	options = "abcd"
	// PaperExercises is the size of the paper's bank of exercises.
	PaperExercises = 14419
)

// World is a bank of exercises, and the students who will meet them.
type World struct {
	// Latest, if set, has Write keep only so many of each student's last interactions.
	Latest int

	seed      uint64
	exercises []exercise
}

type exercise struct {
	id, part                      string
	partIndex, key                int
	difficulty, slope, logSeconds float64
}

// New makes a world with so many exercises.
func New(from uint64, exercises int) *World {
	w := &World{seed: from}
	rng := seed.Rand(from, "exercises")
	for i := range exercises {
		part := rng.IntN(parts)
		w.exercises = append(w.exercises, exercise{
			id:         fmt.Sprint("q", i+1),
			part:       fmt.Sprint(part + 1),
			partIndex:  part,
			key:        rng.IntN(len(options)),
			difficulty: rng.NormFloat64() + 0.32,
			slope:      math.Exp(0.3 * rng.NormFloat64()),
			logSeconds: 2.7 + 0.1*float64(part) + 0.3*rng.NormFloat64(),
		})
	}
	return w
}

// student holds what a log and a test measure, and never show.
type student struct {
	// start is the ability before any practice, and learning the rate at which it grows.
	start, learning float64
	// pace is added to the logarithm of the time that an exercise takes.
	pace      float64
	strengths [parts]float64
}

func newStudent(rng *rand.Rand) student {
	s := student{
		start:    rng.NormFloat64(),
		learning: 0.2 * math.Exp(0.5*rng.NormFloat64()),
		pace:     0.3 * rng.NormFloat64(),
	}
	for i := range s.strengths {
		s.strengths[i] = 0.5 * rng.NormFloat64()
	}
	return s
}

// ability is the student's after so many exercises.
func (s student) ability(done int) float64 { return s.start + s.learning*math.Log1p(float64(done)/50) }

// historyLength draws a log-normal length with the paper's median and mean, inside the paper's extremes.
func historyLength(rng *rand.Rand) int {
	const median, mean, shortest, longest = 50, 311.0, 15, 76379
	sigma := math.Sqrt(2 * math.Log(mean/median))
	length := int(math.Round(median * math.Exp(sigma*rng.NormFloat64())))
	return min(max(shortest, length), longest)
}

// Student makes student n's history, and the score of a test taken after it. They depend only on the world and n.
func (w *World) Student(n int) (history.History, history.Score) {
	rng := seed.Rand(w.seed, "student", n)
	length := historyLength(rng)
	s := newStudent(rng)
	now := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(rng.IntN(180*86400)) * time.Second)

	h := history.History{Student: fmt.Sprint("s", n+1), Interactions: make([]history.Interaction, length)}
	for done := range h.Interactions {
		x := s.attempt(rng, w.pickExercise(rng), done)
		x.Time = now
		h.Interactions[done] = x
		idle := lasting(1 + rng.NormFloat64())
		if rng.IntN(25) == 0 { // the end of a sitting
			idle = lasting(10.5 + rng.NormFloat64())
		}
		now = now.Add(*x.Elapsed + *x.Explanation + idle)
	}
	return h, history.Score{
		Student: h.Student,
		Value:   s.takeTest(rng, length),
		TakenAt: now.Add(lasting(12 + rng.NormFloat64())),
	}
}

// pickExercise picks some far more often than others.
func (w *World) pickExercise(rng *rand.Rand) exercise {
	return w.exercises[int(float64(len(w.exercises))*math.Pow(rng.Float64(), 2))]
}

// attempt makes an interaction with an exercise, after so many others.
func (s student) attempt(rng *rand.Rand, e exercise, done int) history.Interaction {
	skill := s.ability(done) + s.strengths[e.partIndex]
	chosen := e.answer(rng, skill)
	credit := 0.0
	if chosen == e.key {
		credit = 1
	}
	elapsed := lasting(e.logSeconds + s.pace - 0.12*(skill-e.difficulty) + 0.4*rng.NormFloat64())
	explanation := lasting(2.8 - 1.2*credit + rng.NormFloat64())
	return history.Interaction{
		Exercise:    e.id,
		Part:        e.part,
		Response:    options[chosen : chosen+1],
		Correct:     &credit,
		Elapsed:     &elapsed,
		Explanation: &explanation,
	}
}

// takeTest returns a score from 10 to 990, in steps of 5, after so many exercises.
func (s student) takeTest(rng *rand.Rand, done int) float64 {
	measured := s.ability(done) + 0.3*rng.NormFloat64()
	for _, strength := range s.strengths {
		measured += strength / parts
	}
	score := 10 + 980/(1+math.Exp(-0.7-0.75*measured))
	return 5 * math.Round(score/5)
}

// answer picks an option. One who doesn't know may still guess right; otherwise the
// stronger they are, the more they are drawn to the option after the key, the near miss.
func (e exercise) answer(rng *rand.Rand, skill float64) int {
	if rng.Float64() < 0.25+0.75/(1+math.Exp(e.slope*(e.difficulty-skill))) {
		return e.key
	}
	if rng.Float64() < 1/(1+math.Exp(0.3-skill)) {
		return (e.key + 1) % len(options)
	}
	return (e.key + 2 + rng.IntN(2)) % len(options)
}

// lasting turns a log of seconds into whole seconds, at least one.
func lasting(logSeconds float64) time.Duration {
	return time.Duration(math.Ceil(math.Exp(logSeconds))) * time.Second
}

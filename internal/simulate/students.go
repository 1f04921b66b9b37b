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
	w, rng := &World{seed: from}, seed.Rand(from, "exercises")
	for i := range exercises {
		part := rng.IntN(parts)
		w.exercises = append(w.exercises, exercise{
			id: fmt.Sprint("q", i+1), part: fmt.Sprint(part + 1), partIndex: part, key: rng.IntN(len(options)),
			difficulty: rng.NormFloat64() + 0.32, slope: math.Exp(0.3 * rng.NormFloat64()), logSeconds: 2.7 + 0.1*float64(part) + 0.3*rng.NormFloat64(),
		})
	}
	return w
}

// Student makes student n's history, and the score of a test taken after it. They depend only on the world and n.
func (w *World) Student(n int) (history.History, history.Score) {
	rng := seed.Rand(w.seed, "student", n)
	// A log-normal length with the paper's median and mean, inside its extremes.
	length := min(max(15, int(math.Round(50*math.Exp(math.Sqrt(2*math.Log(311.0/50))*rng.NormFloat64())))), 76379)
	start, learning, pace := rng.NormFloat64(), 0.2*math.Exp(0.5*rng.NormFloat64()), 0.3*rng.NormFloat64()
	ability := func(done int) float64 { return start + learning*math.Log1p(float64(done)/50) }
	var strengths [parts]float64
	for i := range strengths {
		strengths[i] = 0.5 * rng.NormFloat64()
	}

	h := history.History{Student: fmt.Sprint("s", n+1), Interactions: make([]history.Interaction, length)}
	now := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(rng.IntN(180*86400)) * time.Second)
	for i := range h.Interactions {
		// Some exercises are met far more often than others.
		e := w.exercises[int(float64(len(w.exercises))*math.Pow(rng.Float64(), 2))]
		skill := ability(i) + strengths[e.partIndex]
		chosen, credit := e.answer(rng, skill), 0.0
		if chosen == e.key {
			credit = 1
		}
		elapsed := lasting(e.logSeconds + pace - 0.12*(skill-e.difficulty) + 0.4*rng.NormFloat64())
		explanation := lasting(2.8 - 1.2*credit + rng.NormFloat64())
		h.Interactions[i] = history.Interaction{
			Time: now, Exercise: e.id, Part: e.part, Response: options[chosen : chosen+1],
			Correct: &credit, Elapsed: &elapsed, Explanation: &explanation,
		}
		idle := lasting(1 + rng.NormFloat64())
		if rng.IntN(25) == 0 { // the end of a sitting
			idle = lasting(10.5 + rng.NormFloat64())
		}
		now = now.Add(elapsed + explanation + idle)
	}
	measured := ability(length) + 0.3*rng.NormFloat64()
	for _, strength := range strengths {
		measured += strength / parts
	}
	score := 5 * math.Round((10+980/(1+math.Exp(-0.7-0.75*measured)))/5)
	return h, history.Score{Student: h.Student, Value: score, TakenAt: now.Add(lasting(12 + rng.NormFloat64()))}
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

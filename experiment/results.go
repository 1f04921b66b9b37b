package experiment

import (
	"slices"
	"sync"

	"github.com/edscore-go/edscore/internal/study/evidence"
)

// results gathers what the jobs trained, in whatever order they end. It hands the arms to the study in the
// experiment's order, so that no result depends on the number of jobs.
type results[E evidence.Kind[E]] struct {
	mu    sync.Mutex
	study evidence.Study[E]
	// waiting has an entry for each arm, which is cleared once the study has that arm.
	waiting []waitingArm[E]
	// saveBest saves the model of the best arm so far. It is nil if that arm has none.
	saveBest func(dir string) error
}

type waitingArm[E any] struct {
	// repeats has nil for each that hasn't ended.
	repeats []*trained[E]
	// first is the job of the first repeat.
	first *job
}

func newResults[E evidence.Kind[E]](arms []armOf[E]) *results[E] {
	r := &results[E]{}
	for _, a := range arms {
		r.waiting = append(r.waiting, waitingArm[E]{repeats: make([]*trained[E], a.repeats())})
	}
	return r
}

// add takes what a job of the arm with that index trained. It is safe for concurrent use.
func (r *results[E]) add(arm int, j *job, t *trained[E]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[arm].repeats[j.repeat] = t
	if j.repeat == 0 {
		r.waiting[arm].first = j
	}
	for next := len(r.study.Arms); next < len(r.waiting); next++ {
		if slices.Contains(r.waiting[next].repeats, nil) {
			return
		}
		r.settle(r.waiting[next])
		r.waiting[next] = waitingArm[E]{} // which frees its weights, unless they are the best
	}
}

// settle adds an arm whose repeats have all ended to the study.
func (r *results[E]) settle(w waitingArm[E]) {
	a := w.first.arm
	setup := evidence.Setup{
		Name:          a.Name,
		Choices:       a.Choices,
		Seed:          a.pipeline.seed(),
		Labels:        a.pipeline.labels(),
		Stages:        w.repeats[0].stages,
		Curves:        w.first.curves,
		PretrainedDir: a.pretrainedDir(),
	}
	var repeats []E
	for _, t := range w.repeats {
		repeats = append(repeats, t.evidence)
	}
	added := evidence.NewTrained(setup, repeats)
	r.study.Add(added)
	if r.study.Shipped == added {
		r.saveBest = w.repeats[0].saveModel
	}
}

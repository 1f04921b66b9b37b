package dpa

import (
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// gatherEvidence returns, for each fold, what the regressions and the trees read of every example.
// A fold's Rasch abilities rest on difficulties that its test students had no part in, as a new student's do.
func (d *dataset) gatherEvidence(counter *logs.Counter, pooled [][]float64, window int) [][]logs.Evidence {
	difficulties, evidence := d.difficultiesByFold(), make([][]logs.Evidence, len(d.folds))
	for i, s := range d.scores {
		past, _ := logs.Before(d.corpus.log.History(s.Student).Interactions, s.TakenAt)
		counts := counter.Describe(d.codebook, &d.Examples, i)
		for k, codebook := range difficulties {
			summaries := codebook.Summarise(past[max(0, len(past)-(window-1)):], s.TakenAt)
			evidence[k] = append(evidence[k], logs.Evidence{Summaries: summaries, Pooled: pooled[i], Counts: counts})
		}
	}
	return evidence
}

// difficultiesByFold fits the Rasch model without each fold's test students. The codebooks hold nothing else.
func (d *dataset) difficultiesByFold() (codebooks []*logs.Codebook) {
	c := d.corpus
	sample := newSurvey(c.log, c.interactions)
	var students []string
	for i := 0; i < c.Len(); i += sample.stride {
		sample.addToSample(c, i)
		students = append(students, c.log.students.List[c.entries[i].student])
	}
	for _, f := range d.folds {
		tested := studentsOf(f.test, d.scores)
		others := slices.DeleteFunc(slices.Clone(sample.answers), func(a answer) bool { return tested[students[a.who[0]]] })
		codebook := &logs.Codebook{Exercises: map[string]logs.Exercise{}}
		for id, easiness := range fitRasch(others, len(students), len(sample.exercises.List)) {
			codebook.Exercises[sample.exercises.List[id]] = logs.Exercise{Difficulty: -easiness}
		}
		codebooks = append(codebooks, codebook)
	}
	return codebooks
}

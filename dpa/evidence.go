package dpa

import (
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// gatherEvidence returns, for each fold, what the regressions and the trees read for every question.
// A fold's Rasch abilities rest on difficulties that its test students had no part in, as a new student's do.
func (d *dataset) gatherEvidence(l *outcomeData, counter *logs.Counter, pooled [][]float64) [][]logs.Evidence {
	codebooks, evidence := d.difficultiesByFold(l), make([][]logs.Evidence, len(l.folds))
	for k := range evidence {
		evidence[k] = make([]logs.Evidence, len(l.questions))
	}
	l.eachPast(l.allQuestions(l.everyScore()), func(number int, p logs.Past) {
		q := l.questions[number]
		var one logs.Examples
		one.Add(l.codebook, p, l.window)
		e := logs.Evidence{Pooled: pooled[number], Counts: counter.Describe(l.codebook, &one, 0), Moment: l.extras.Moment(p, q.at)}
		extras := l.extras.Describe(p, l.scores[q.score].Profile)
		var last *logs.Codebook
		for k, codebook := range codebooks {
			if q.score >= l.crossValidated() { // the test cohort meets the model as it is saved
				codebook = l.codebook
			}
			if codebook != last {
				e.Summaries = slices.Concat(codebook.Summarise(p.Latest(l.window-1), q.at), extras)
				last = codebook
			}
			evidence[k][number] = e
		}
	})
	return evidence
}

// difficultiesByFold fits the Rasch model without each fold's test students. The codebooks are only for summaries.
func (d *dataset) difficultiesByFold(l *outcomeData) (codebooks []*logs.Codebook) {
	if d.codebook.Anonymous {
		return slices.Repeat([]*logs.Codebook{d.codebook}, len(l.folds))
	}
	c := d.corpus
	sample := newLogStats(c.log, c.interactions)
	var students []string
	for i := 0; i < c.Len(); i += sample.stride {
		sample.addToSample(c, i)
		students = append(students, c.log.students.List[c.entries[i].student])
	}
	for _, f := range l.folds {
		tested := studentsOf(f.test, l.scores)
		others := slices.DeleteFunc(slices.Clone(sample.answers), func(a answer) bool { return tested[students[a.who[0]]] })
		codebook := &logs.Codebook{Features: d.codebook.Features, Exercises: map[string]logs.Exercise{}}
		if d.inherited != nil { // the saved model keeps those difficulties, so abilities must be on their scale
			maps.Copy(codebook.Exercises, d.inherited.Exercises)
			codebook.HashesRare = d.inherited.HashesRare
		}
		for id, easiness := range fitRasch(others, len(students), len(sample.exercises.List)) {
			if name := sample.exercises.List[id]; !codebook.Knows(name) {
				codebook.Exercises[name] = logs.Exercise{Difficulty: -easiness}
			}
		}
		codebooks = append(codebooks, codebook)
	}
	return codebooks
}

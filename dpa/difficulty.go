package dpa

import "github.com/edscore-go/edscore/internal/logs"

// heldOutCodebooks returns, for each fold, the codebook that its test students are encoded by, whenever they train,
// validate or test. Its difficulties and time limits are fitted without them. Otherwise those would carry a student's
// later answers into their early history, where a new student's can't.
func (d *dataset) heldOutCodebooks(o *outcomeData) (codebooks []*logs.Codebook) {
	c := d.corpus
	for _, f := range o.folds {
		tested := studentsOf(f.test, o.scores)
		others := newLogStats(c.log, c.interactions)
		for i := 0; i < c.Len(); i += others.stride {
			if !tested[c.log.students.List[c.entries[i].student]] {
				others.addToSample(c, i)
			}
		}
		codebook := *d.codebook
		if d.inherited == nil {
			codebook.TimeLimit = others.timeLimit()
		}
		if !codebook.Anonymous {
			codebook.Exercises = d.withoutFold(others.rateExercises())
		}
		codebooks = append(codebooks, &codebook)
	}
	return codebooks
}

// withoutFold returns the codebook's exercises, as they were rated without a fold.
func (d *dataset) withoutFold(rated map[string]logs.Exercise) map[string]logs.Exercise {
	exercises := map[string]logs.Exercise{}
	for key := range d.codebook.Exercises {
		exercises[key] = logs.Exercise{Unrated: true}
	}
	for name, exercise := range rated {
		exercises[d.codebook.Key(name)] = exercise
	}
	if d.inherited == nil {
		return exercises
	}
	// The saved model keeps the difficulties that it inherits. One student is a small part of a common exercise's.
	for key, exercise := range d.inherited.Exercises {
		if !d.inherited.IsHashed(key) {
			exercises[key] = exercise
		}
	}
	return exercises
}

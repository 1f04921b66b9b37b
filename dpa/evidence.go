package dpa

import (
	"context"
	"maps"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// A poolFunc returns the frozen encoder's pooled state for each of some sequences.
type poolFunc func(pretrain.Sequences) ([][]float64, error)

// evidenceGatherer collects what the regressions and the trees read of an outcome's queries.
type evidenceGatherer struct {
	*outcomeData
	counter *logs.Counter
	// foldCodebooks has the difficulties on which each fold's Rasch abilities rest. A fold's test
	// students had no part in its difficulties, just as a new student has none in the saved ones.
	foldCodebooks []*logs.Codebook
	// byFold has, for each fold, an entry for each query.
	byFold [][]logs.Evidence
}

// gatherEvidence returns, for each fold, the evidence on every query. pool is nil if there is no frozen encoder.
func (d *dataset) gatherEvidence(
	ctx context.Context, o *outcomeData, counter *logs.Counter, pool poolFunc,
) ([][]logs.Evidence, error) {
	g := evidenceGatherer{outcomeData: o, counter: counter, foldCodebooks: d.difficultiesByFold(o)}
	for range o.folds {
		g.byFold = append(g.byFold, make([]logs.Evidence, len(o.queries)))
	}
	for chunk := range slices.Chunk(o.queriesOf(stats.Indexes(len(o.scores))), queriesAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := g.addChunk(chunk, pool); err != nil {
			return nil, err
		}
	}
	return g.byFold, nil
}

// addChunk encodes some queries once, for both the counts and the frozen encoder.
func (g evidenceGatherer) addChunk(queries []int, pool poolFunc) error {
	var examples logs.Examples
	for index, p := range g.pasts(queries) {
		examples.Add(g.codebook, p, g.window)
		g.add(index, p, g.counter.Describe(g.codebook, &examples, examples.Seqs.Len()-1))
	}
	if pool == nil {
		return nil
	}
	pooled, err := pool(examples.Seqs)
	if err != nil {
		return err
	}
	for _, evidence := range g.byFold {
		for j, index := range queries {
			evidence[index].Pooled = pooled[j]
		}
	}
	return nil
}

// add sets all of a query's evidence in every fold, but for the pooled state.
func (g evidenceGatherer) add(index int, p logs.Past, counts []float64) {
	q := g.queries[index]
	e := logs.Evidence{Counts: counts, Moment: g.extras.Moment(p, q.at)}
	extras := g.extras.Describe(p, g.scores[q.score].Profile)
	var summarisedBy *logs.Codebook
	for k, codebook := range g.foldCodebooks {
		if g.inCohort(q.score) { // The test cohort meets the model as it is saved.
			codebook = g.codebook
		}
		if codebook != summarisedBy {
			e.Summaries = slices.Concat(codebook.Summarise(p.Latest(g.window-1), q.at), extras)
			summarisedBy = codebook
		}
		g.byFold[k][index] = e
	}
}

// difficultiesByFold fits the Rasch model without each fold's test students. The codebooks are only for summaries.
func (d *dataset) difficultiesByFold(o *outcomeData) (codebooks []*logs.Codebook) {
	if d.codebook.Anonymous {
		return slices.Repeat([]*logs.Codebook{d.codebook}, len(o.folds))
	}
	c := d.corpus
	sample := newLogStats(c.log, c.interactions)
	var students []string
	for i := 0; i < c.Len(); i += sample.stride {
		sample.addToSample(c, i)
		students = append(students, c.log.students.List[c.entries[i].student])
	}
	for _, f := range o.folds {
		tested := studentsOf(f.test, o.scores)
		isTested := func(a answer) bool { return tested[students[a.student]] }
		others := slices.DeleteFunc(slices.Clone(sample.answers), isTested)
		codebook := &logs.Codebook{Features: d.codebook.Features, Exercises: map[string]logs.Exercise{}}
		if d.inherited != nil { // The saved model keeps those difficulties, so abilities must be on their scale.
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

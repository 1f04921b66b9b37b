package logs

import (
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/pretrain"
)

// Examples is histories as a model reads them.
type Examples struct {
	Seqs pretrain.Sequences
}

// Add appends the window of a past that is read at a moment. If that is zero, it is read just after its end.
func (e *Examples) Add(c *Codebook, p Past, at time.Time, window int) {
	c.Encode(&e.Seqs, p, window-1)
	times, moment := p.Clock(at)
	e.Seqs.AddStamps(times[max(0, len(p)-window+1):], moment)
}

// Length returns the number of interactions in example i.
func (e *Examples) Length(i int) int { return int(e.Seqs.Offsets[i+1] - e.Seqs.Offsets[i]) }

// Lacks reports whether example i has no value at all for feature j.
func (e *Examples) Lacks(i, j int) bool {
	start, end := e.Seqs.Span(i)
	return !slices.Contains(e.Seqs.Columns[j].States[start:end], pretrain.Present)
}

// Encoded is a history on its way to an estimate.
type Encoded struct {
	// outcome is the index of the outcome that is asked for.
	outcome int
	// examples holds the one history.
	examples Examples
	evidence Evidence
	notes    serving.Notes[Reasons]
	// outputs has a row from each fine-tuned network, and then one from the frozen encoder if there is one.
	outputs [][]float64
}

// encode prepares a history for the networks.
func (m *Model) encode(r reading) Encoded {
	e := Encoded{outcome: r.outcome}
	o := m.Outcomes[e.outcome]
	p := r.past
	e.examples.Add(m.Codebook, p, r.at, m.Window)
	summaries := m.Codebook.Summarise(p.Latest(m.Window-1), r.at)
	e.evidence.Summaries = append(summaries, o.Extras.Describe(p, r.profile)...)
	e.evidence.Moment = o.Extras.Moment(p, r.at)
	if o.Counter != nil {
		e.evidence.Counts = o.Counter.Describe(m.Codebook, &e.examples, 0)
	}
	e.outputs = make([][]float64, o.networks()+1)
	m.note(&e, p, r.untimed, r.profile)
	return e
}

// encodeAll encodes histories on up to the given number of goroutines.
func (m *Model) encodeAll(histories []reading, threads int) []Encoded {
	batch := make([]Encoded, len(histories))
	serving.Each(len(histories), threads, func(i int) { batch[i] = m.encode(histories[i]) })
	return batch
}

// join returns the sequences of a batch, which must not be changed.
func join(batch []Encoded) (seqs pretrain.Sequences) {
	if len(batch) == 1 {
		return batch[0].examples.Seqs
	}
	for _, e := range batch {
		seqs.Append(e.examples.Seqs, 0, e.examples.Length(0))
	}
	return seqs
}

package logs

import (
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/pretrain"
)

// Examples is histories as a model reads them.
type Examples struct {
	Seqs pretrain.Sequences
}

// Add appends the window of a past.
func (e *Examples) Add(c *Codebook, p Past, window int) { c.Encode(&e.Seqs, p, window-1) }

// Length returns the number of interactions in example i.
func (e *Examples) Length(i int) int { return int(e.Seqs.Offsets[i+1] - e.Seqs.Offsets[i]) }

// Lacks reports whether example i has no value at all for feature j.
func (e *Examples) Lacks(i, j int) bool {
	start, end := e.Seqs.Span(i)
	return !slices.Contains(e.Seqs.Columns[j].States[start:end], pretrain.Present)
}

// Encoded is a history on its way to an estimate.
type Encoded struct {
	// outcome is the index of the one that is asked for.
	outcome int
	// examples holds the one history.
	examples Examples
	evidence Evidence
	notes    serving.Notes[Reasons]
	// outputs has a row from each member's network, and then one from the frozen encoder if there is one.
	outputs [][]float64
}

// EncodeAll encodes histories, on up to so many goroutines. The model must have the outcomes that they ask for.
func (m *Model) EncodeAll(histories []history.History, threads int) []Encoded {
	readings, outcomes := make([]Encoded, len(histories)), m.Outcomes()
	serving.Each(len(histories), threads, func(i int) {
		h, r := histories[i], &readings[i]
		r.outcome, _ = m.findOutcome(h.Outcome)
		o := outcomes[r.outcome]
		p, untimed := Before(h.Interactions, h.TakenAt)
		r.examples.Add(m.Codebook, p, m.Window)
		r.evidence.Summaries = append(m.Codebook.Summarise(p.Latest(m.Window-1), h.TakenAt), o.Extras.Describe(p, h.Profile)...)
		r.evidence.Moment = o.Extras.Moment(p, h.TakenAt)
		if o.Counter != nil {
			r.evidence.Counts = o.Counter.Describe(m.Codebook, &r.examples, 0)
		}
		r.outputs = make([][]float64, len(o.Members)+1)
		m.note(r, p, untimed, h.Profile)
	})
	return readings
}

// join returns the readings' sequences, which must not be changed.
func join(readings []Encoded) (seqs pretrain.Sequences) {
	if len(readings) == 1 {
		return readings[0].examples.Seqs
	}
	for _, r := range readings {
		seqs.Append(r.examples.Seqs, 0, r.examples.Length(0))
	}
	return seqs
}

package dpa

import (
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/pretrain"
)

// A poolFunc returns the frozen encoder's pooled state for each of some sequences.
type poolFunc func(pretrain.Sequences) ([][]float64, error)

// gatherEvidence returns what the regressions and the trees read of every query.
// pool is nil if there is no frozen encoder.
func (o *outcomeData) gatherEvidence(
	ctx context.Context, counter *logs.Counter, pool poolFunc, forecasts int,
) ([]logs.Evidence, error) {
	evidence := make([]logs.Evidence, len(o.queries))
	for chunk := range slices.Chunk(o.queriesOf(stats.Indexes(len(o.scores))), queriesAtOnce) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The queries are encoded once, for both the counts and the frozen encoder.
		var examples logs.Examples
		for index, p := range o.pasts(chunk) {
			q := o.queries[index]
			codebook := o.codebooks[q.score]
			examples.Add(codebook, p, q.at, o.window)
			summaries := codebook.Summarise(p.Latest(o.window-1), q.at)
			evidence[index] = logs.Evidence{
				Summaries: append(summaries, o.extras.Describe(p, o.scores[q.score].Profile)...),
				Counts:    counter.Describe(codebook, &examples, examples.Seqs.Len()-1),
				Moment:    o.extras.Moment(p, q.at),
			}
		}
		if pool == nil {
			continue
		}
		pooled, err := pool(examples.Seqs)
		if err != nil {
			return nil, err
		}
		for j, index := range chunk {
			evidence[index].SetFrozen(pooled[j], forecasts)
		}
	}
	return evidence, nil
}

// digestOf hashes some evidence, which JSON can't hold since it has NaNs.
func digestOf(evidence []logs.Evidence) string {
	return schedule.Fingerprint(folder.Content(func(w io.Writer) error {
		for _, e := range evidence {
			values := slices.Concat(e.Summaries, e.Moment, e.Pooled, e.Counts)
			if err := binary.Write(w, binary.LittleEndian, values); err != nil {
				return err
			}
		}
		return nil
	}))
}

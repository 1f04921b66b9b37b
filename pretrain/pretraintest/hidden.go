package pretraintest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// A target is hidden if some change to one value of the batch changes the target but
// not the input that its head can see, for then that input doesn't determine it. This
// needs no knowledge of how the objective crops, reorders, shifts or encodes its data.

const (
	enoughTargets = 200  // for each head
	maxProbes     = 2000 // calls to Prepare, beyond which no new batch is begun
	maxRounds     = 60   // batches
	// standardErrors is how far below its declared share a head may fall by chance.
	standardErrors = 3.5
)

// count is the number of one sequence's targets that were tested, and found hidden.
type count struct{ tested, hidden float64 }

// isMeasured reports whether the head declares a hidden share of targets that are values of the data.
// A contrast head's groups and an originality head's targets are not.
func isMeasured(h pretrain.Head) bool {
	return h.Hidden > 0 && h.Kind != pretrain.Contrast && h.Kind != pretrain.Originality
}

func (s *subject) checkHidden(ctx context.Context) error {
	counts := map[int][]count{}
	for i, h := range s.plan.Heads {
		if isMeasured(h) {
			counts[i] = nil
		}
	}
	needsMore := func() bool {
		for _, c := range counts {
			if total(c).tested < enoughTargets {
				return true
			}
		}
		return false
	}
	probes := 0
	for round := 0; round < maxRounds && probes < maxProbes && needsMore(); round++ {
		batch := s.probeBatch(round)
		hidden, calls, err := s.probe(ctx, batch)
		if err != nil {
			return err
		}
		probes += calls
		tally(counts, hidden)
	}
	var errs []error
	for i, h := range s.plan.Heads {
		if c, ok := counts[i]; ok {
			errs = append(errs, s.judge(h, c))
		}
	}
	return errors.Join(errs...)
}

// probeBatch is small, since it is prepared once for each of its values. The second
// has a sequence of full length, where an objective may crop.
func (s *subject) probeBatch(round int) pretrain.Batch {
	n := s.schema.MaxLength
	if round == 1 {
		return NewBatch(s.schema, 37, min(n, 256), min(n, 10))
	}
	return NewBatch(s.schema, uint64(round)*37, min(n, 24), min(n, 16), min(n, 20))
}

// probe alters each value in turn. It returns the targets that ever changed, and
// whether each is hidden.
func (s *subject) probe(ctx context.Context, batch pretrain.Batch) (hidden map[place]bool, calls int, err error) {
	altered := func(features []int, start, end int) (view, error) {
		calls++
		b := cloneBatch(batch)
		for _, f := range features {
			for at := start; at < end; at++ {
				if b.Columns[f].States[at] == pretrain.Present {
					alter(s.schema, b, f, at)
				}
			}
		}
		return s.view(ctx, b)
	}
	before, err := altered(nil, 0, 0)
	if err != nil {
		return nil, 0, err
	}
	hidden = map[place]bool{}
	for _, features := range s.linkedFeatures() {
		// Most features feed no target, which altering half of one, then all, shows quickly.
		var matters bool
		for _, end := range []int{batch.Positions() / 2, batch.Positions()} {
			after, err := altered(features, 0, end)
			if err != nil {
				return nil, 0, err
			}
			matters = matters || len(changed(before, after)) > 0
		}
		for at := 0; matters && at < batch.Positions(); at++ {
			after, err := altered(features, at, at+1)
			if err != nil {
				return nil, 0, err
			}
			for _, p := range changed(before, after) {
				same, alike := s.sameInput(before, after, p)
				if alike {
					hidden[p] = hidden[p] || same
				}
			}
		}
	}
	return hidden, calls, nil
}

// linkedFeatures returns each feature together with those that reveal it, since in
// real data it can't change without them.
func (s *subject) linkedFeatures() [][]int {
	var sets [][]int
	for _, name := range s.schema.Names() {
		visible := s.schema.Visible(name)
		var set []int
		for f, other := range s.schema.Names() {
			if other == name || !slices.Contains(visible, other) {
				set = append(set, f)
			}
		}
		if !slices.ContainsFunc(sets, func(known []int) bool { return slices.Equal(known, set) }) {
			sets = append(sets, set)
		}
	}
	return sets
}

// tally adds one batch's outcomes to each head's counts, a sequence at a time.
func tally(counts map[int][]count, hidden map[place]bool) {
	for head := range counts {
		var sequences []count
		for p, isHidden := range hidden {
			if p.head != head {
				continue
			}
			for len(sequences) <= p.sequence {
				sequences = append(sequences, count{})
			}
			sequences[p.sequence].tested++
			if isHidden {
				sequences[p.sequence].hidden++
			}
		}
		counts[head] = append(counts[head], sequences...)
	}
}

func total(counts []count) (sum count) {
	for _, c := range counts {
		sum.tested += c.tested
		sum.hidden += c.hidden
	}
	return sum
}

// judge holds a head to its declared share: exactly if that is 1, and otherwise within
// sampling error. One sequence's targets may be hidden together, as in a span, so the
// error is the larger of the binomial one and the one between sequences.
func (s *subject) judge(h pretrain.Head, counts []count) error {
	sum := total(counts)
	if sum.tested == 0 && h.Feature != "" {
		return fmt.Errorf("no target of head %q follows the values of its feature %q", h.Name, h.Feature)
	}
	if sum.tested == 0 {
		const note = "%s: head %q: its targets follow no single value, so its hidden share was not measured"
		s.notes = append(s.notes, fmt.Sprintf(note, s.name, h.Name))
		return nil
	}
	share := sum.hidden / sum.tested
	allowance := 0.0
	if h.Hidden < 1 {
		var between float64
		for _, c := range counts {
			deviation := (c.hidden - share*c.tested) / sum.tested
			between += deviation * deviation
		}
		allowance = standardErrors * math.Sqrt(max(between, h.Hidden*(1-h.Hidden)/sum.tested))
	}
	if share >= h.Hidden-allowance {
		return nil
	}
	return fmt.Errorf("head %q declares %.0f%% of its targets hidden, but %.0f of %.0f can be read from the input, "+
		"directly or through a feature that reveals them", h.Name, 100*h.Hidden, sum.tested-sum.hidden, sum.tested)
}

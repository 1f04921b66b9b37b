package pretrain

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	logRatio  = 0.6  // Kim et al., Table 3
	textRatio = 0.15 // BERT and ELECTRA
)

// aliases maps the names that a log's column and the paper use to the features' own.
var aliases = map[string]string{"correct": Correctness, "eid": Exercise}

// masking is what the built-ins share: which features are targets, and at what
// share of the positions.
type masking struct {
	schema   Schema
	features []int // in the schema's order
	ratio    float64
}

// newMasking applies the defaults for the schema's modality.
func newMasking(s Schema, names []string, ratio float64) (masking, error) {
	if err := s.Check(); err != nil {
		return masking{}, err
	}
	m, byDefault := masking{schema: s, ratio: cmp.Or(ratio, logRatio)}, defaultMask(s)
	if s.Modality == Text {
		m.ratio, byDefault = cmp.Or(ratio, textRatio), Token
	}
	if len(names) == 0 {
		names = []string{byDefault}
	}
	for _, name := range names {
		f := s.Index(name)
		if alias, ok := aliases[name]; ok && f < 0 {
			f = s.Index(alias)
		}
		if name == Response && f < 0 {
			f = s.Index(Correctness)
		}
		if f < 0 {
			return masking{}, fmt.Errorf("the data has no feature %q; it has %s", name, strings.Join(s.Names(), ", "))
		}
		m.features = append(m.features, f)
	}
	slices.Sort(m.features)
	m.features = slices.Compact(m.features)
	return m, nil
}

// defaultMask returns the first feature that a log has, of those that say most about what a student did.
func defaultMask(s Schema) string {
	for _, name := range []string{Response, Correctness, Part, Exercise} {
		if s.Index(name) >= 0 {
			return name
		}
	}
	return Response
}

func checkShare(name string, x float64) error {
	if !isShare(x) {
		return fmt.Errorf("%s is %v; it is a share, from 0 to 1", name, x)
	}
	return nil
}

func checkLambda(x float64) error {
	if !finite(x) || x < 0 {
		return fmt.Errorf("lambda is %v; it must be above 0", x)
	}
	return nil
}

func (m masking) names() []string {
	names := make([]string, len(m.features))
	for i, f := range m.features {
		names[i] = m.schema.Features[f].Name
	}
	return names
}

func (m masking) inputs() []string { return m.schema.Visible(m.names()...) }

// heads has a head for each feature, which predicts its values.
func (m masking) heads(weight, hidden float64) []Head {
	heads := make([]Head, len(m.features))
	for i, name := range m.names() {
		heads[i] = Head{Name: name, Kind: Classify, Feature: name, Weight: weight, Hidden: hidden}
		if m.schema.Features[m.features[i]].Kind == Continuous {
			heads[i].Kind = Regress
		}
	}
	return heads
}

// targets gives each of heads the known values at the positions. The heads share
// one count, so that their losses add up as in Kim et al., section 4.5.
func (m masking) targets(b Batch, at []int32) []Targets {
	all := make([]Targets, len(m.features))
	if len(at) == 0 {
		return all
	}
	for i, f := range m.features {
		from, t := b.Columns[f], Targets{Count: float64(len(at))}
		for _, p := range at {
			if from.States[p] != Present {
				continue
			}
			t.At = append(t.At, p)
			if len(from.IDs) > 0 {
				t.IDs = append(t.IDs, from.IDs[p])
			} else {
				t.Values = append(t.Values, from.Values[p])
			}
		}
		all[i] = t
	}
	return all
}

// fill asks the generator for the values at the positions.
func (m masking) fill(b Batch, at []int32, count int) *Fill {
	fill := &Fill{At: slices.Clone(at), Truth: make([]Column, len(m.features)), Count: float64(count)}
	if len(at) == 0 {
		return fill
	}
	for i, f := range m.features {
		from := b.Columns[f]
		fill.Truth[i] = Column{IDs: gather(from.IDs, at), Values: gather(from.Values, at), States: gather(from.States, at)}
	}
	return fill
}

func gather[T any](from []T, at []int32) []T {
	if len(from) == 0 {
		return nil
	}
	out := make([]T, len(at))
	for i, p := range at {
		out[i] = from[p]
	}
	return out
}

// input copies the columns that the model may see, and masks the positions.
func (m masking) input(b Batch, at []int32) Sequences {
	out := m.schema.Empty()
	if b.Len() == 0 {
		return out
	}
	out.Offsets = slices.Clone(b.Offsets)
	for _, name := range m.inputs() {
		f := m.schema.Index(name)
		out.Columns[f] = b.Columns[f].Clone()
	}
	for _, p := range at {
		m.mask(out, p)
	}
	return out
}

func (m masking) mask(s Sequences, at int32) {
	for _, f := range m.features {
		s.Columns[f].Mask(int(at))
	}
}

// selection is the outcome of drawing positions from a batch.
type selection struct {
	// candidates are the positions that have something to predict, and chosen is
	// the ratio's share of them. Both are in increasing order.
	candidates, chosen []int32
	// rands holds, for each of chosen, its sequence's generator.
	rands []*rand.Rand
}

// choose draws each sequence's positions from its own seed. A sequence gets the
// ratio's share of its candidates, rounded up or down at random so that short ones
// aren't biased. Only when that leaves the whole batch with none do the other
// seeds matter: one position is then drawn from all the candidates.
func (m masking) choose(b Batch) (selection, error) {
	if err := b.Check(m.schema); err != nil {
		return selection{}, err
	}
	sel := selection{candidates: make([]int32, 0, b.Positions())}
	var allSeeds uint64
	for i := range b.Len() {
		first := len(sel.candidates)
		start, end := b.Span(i)
		for p := start; p < end; p++ {
			if m.isCandidate(b, p) {
				sel.candidates = append(sel.candidates, int32(p))
			}
		}
		own, r := sel.candidates[first:], b.Rand(i)
		// The conversion forbids a fused multiply-add, which would round differently on some CPUs.
		need := int(float64(m.ratio*float64(len(own))) + r.Float64())
		for j := 0; j < len(own) && need > 0; j++ {
			if r.IntN(len(own)-j) < need {
				sel.chosen, sel.rands = append(sel.chosen, own[j]), append(sel.rands, r)
				need--
			}
		}
		allSeeds = splitMix(allSeeds ^ b.Seeds[i])
	}
	if len(sel.chosen) == 0 && len(sel.candidates) > 0 {
		r := newRand(allSeeds)
		sel.chosen, sel.rands = []int32{sel.candidates[r.IntN(len(sel.candidates))]}, []*rand.Rand{r}
	}
	return sel, nil
}

func (m masking) isCandidate(b Batch, at int) bool {
	for _, f := range m.features {
		if b.Columns[f].States[at] != Present {
			continue
		}
		if m.schema.Modality != Text {
			return true
		}
		_, special := slices.BinarySearch(m.schema.Special, b.Columns[f].IDs[at])
		return !special
	}
	return false
}

// generatorCount is what divides the generator's loss, given what divides the main
// model's. Kim et al. sum both terms, so on logs they share a count and lambda
// keeps its meaning. ELECTRA averages each term over its own targets.
func (m masking) generatorCount(sel selection, mainCount int) int {
	if m.schema.Modality == Text {
		return len(sel.chosen)
	}
	return mainCount
}

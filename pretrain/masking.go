package pretrain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	logRatio  = 0.6  // Kim et al., Table 3
	textRatio = 0.15 // BERT and ELECTRA
)

// aliases gives the feature that a name stands for when the data has none of that name.
var aliases = map[string]string{
	"correct": Correctness, // a log's column
	"eid":     Exercise,    // the paper's name
	Response:  Correctness,
}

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
	m := masking{schema: s, ratio: cmp.Or(ratio, logRatio)}
	if s.Modality == Text {
		m.ratio = cmp.Or(ratio, textRatio)
	}
	if len(names) == 0 {
		names = []string{defaultMask(s)}
	}
	for _, name := range names {
		f := s.Index(name)
		if f < 0 {
			f = s.Index(aliases[name])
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

// defaultMask returns a text's tokens, or the first feature that a log has of those that say most about what a
// student did.
func defaultMask(s Schema) string {
	if s.Modality == Text {
		return Token
	}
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
		from := b.Columns[f]
		t := Targets{Count: float64(len(at))}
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
		fill.Truth[i] = Column{
			IDs:    gather(from.IDs, at),
			Values: gather(from.Values, at),
			States: gather(from.States, at),
		}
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

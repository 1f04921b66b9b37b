package logs

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Limits on a network's shape, far above the paper's sizes.
const (
	MaxWindow  = 1 << 20
	MaxLayers  = 256
	maxMembers = 256
)

// check refuses a manifest with which prediction would index out of range or allocate without end.
func (m *Model) check() error {
	if err := m.checkInput(); err != nil {
		return err
	}
	predictsNothing := len(m.Outcomes) == 0 && m.Next == nil
	if predictsNothing || slices.Contains(m.Outcomes, nil) {
		return errors.New("it has no members")
	}
	for _, o := range m.Outcomes {
		if o.Needs(method.Network | method.Encoder) {
			if err := m.checkEncoder(o.Tower, slices.Concat(o.Inputs, o.FrozenInputs)); err != nil {
				return err
			}
		}
		if err := o.check(m.Codebook); err != nil {
			return err
		}
	}
	if m.Curriculum != nil {
		if err := m.Curriculum.check(); err != nil {
			return err
		}
	}
	if m.Next == nil {
		return nil
	}
	if m.Curriculum == nil {
		return errors.New("its model of students is missing")
	}
	if m.Next.Tower.Encoder != nn.EncoderPerformer || !m.Next.Tower.Causal || m.Next.Span != 0 {
		return errors.New("the network for the next answer is not a causal Performer")
	}
	return m.checkEncoder(m.Next.Tower, m.Next.Inputs)
}

// checkAsEncoder is [Model.check] for a pre-trained encoder, which has no members.
func (m *Model) checkAsEncoder() error {
	if err := m.checkInput(); err != nil {
		return err
	}
	if m.Pretrained == nil {
		return errors.New("it has no encoder")
	}
	return m.checkEncoder(m.Pretrained.Tower, m.Pretrained.Inputs)
}

func (m *Model) checkInput() error {
	if m.Codebook == nil {
		return errors.New("it has no codebook")
	}
	if m.Window < 2 || m.Window > MaxWindow {
		return errors.New("its sizes are past the limits")
	}
	for _, f := range m.Codebook.Features {
		if f.size() == 0 && !(f.High > f.Low) {
			return fmt.Errorf("feature %q has no values and no range", f.Name)
		}
	}
	return nil
}

func (m *Model) checkEncoder(t nn.TowerSpec, inputs []string) error {
	if t.Layers > MaxLayers {
		return errors.New("its sizes are past the limits")
	}
	if min(t.Layers, t.Embedding, t.Hidden, t.Heads, t.HeadWidth, t.FeedForward, t.RandomFeatures) < 1 {
		return errors.New("a size is missing")
	}
	for _, name := range inputs {
		if !m.Codebook.Has(name) {
			return fmt.Errorf("it reads %q, which is not among its features", name)
		}
	}
	return nil
}

func (o *Outcome) check(c *Codebook) error {
	switch {
	case len(o.Members) == 0 || max(len(o.Members), o.networks()) > maxMembers:
		return errors.New("an outcome has no members, or too many")
	case o.Calibration.Shortest < 0 || o.Early != nil && o.Early.Shortest < 0:
		return errors.New("a size is missing")
	case o.Typical != nil && o.Typical.isUnsound() || slices.ContainsFunc(o.Earlier, TypicalStudent.isUnsound):
		return errors.New("the usual student has an impossible number of interactions")
	case o.Target() == nil:
		return fmt.Errorf("this edscore has no outcome of the kind %q", o.Kind)
	case o.Counter != nil && len(o.Counter.Counted) != len(c.Features), o.Counter == nil && o.Needs(method.Counts):
		return errors.New("the counts are of other features")
	}
	blank := Evidence{
		Summaries: make([]float64, o.Extras.summaryCount()),
		Moment:    make([]float64, o.Extras.momentCount()),
	}
	if o.Needs(method.Encoder) {
		blank.Pooled = make([]float64, min(o.Tower.Hidden, MaxWindow))
		blank.Forecasts = make([]float64, len(o.Forecasts))
	}
	if o.Counter != nil {
		blank.Counts = make([]float64, o.Counter.width(c))
	}
	for _, member := range o.Members {
		if err := o.checkMember(member, blank); err != nil {
			return err
		}
	}
	return nil
}

func (t TypicalStudent) isUnsound() bool {
	isImpossible := func(count int) bool { return count < 0 || count > maxTypicalLength }
	return isImpossible(t.Length) || slices.ContainsFunc(t.Clicks, isImpossible)
}

// checkMember takes evidence whose lists have the lengths that a history's will.
func (o *Outcome) checkMember(member Member, blank Evidence) error {
	if (member.Early == nil) != (o.Early == nil) || (member.Gate == nil) != (o.Early == nil) {
		return errors.New("a part of the model for early moments is missing")
	}
	if (member.needs()&method.Network != 0) != (len(member.Networks) > 0) {
		return errors.New("its networks are not those that it blends")
	}
	if o.Early == nil {
		return member.Whole.check(blank)
	}
	return errors.Join(member.Whole.check(blank), member.Early.check(blank), member.Gate.check(blank))
}

func (b *Blend) check(blank Evidence) error {
	if !(floats.Sum(b.Members.Weights()) > 0) {
		return errors.New("a blend has no method")
	}
	for _, m := range b.Members {
		if checker, ok := m.Fitted.(interface{ check(Evidence) error }); ok {
			if err := checker.check(blank); err != nil {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
		}
	}
	return nil
}

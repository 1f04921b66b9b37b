package logs

import (
	"errors"
	"fmt"
	"slices"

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
	predictsNothing := len(m.Members) == 0 && m.Next == nil
	if predictsNothing || slices.Contains(m.More, nil) {
		return errors.New("it has no members")
	}
	for _, o := range m.Outcomes() {
		if err := m.checkEncoder(o.Tower, slices.Concat(o.Inputs, o.FrozenInputs)); err != nil {
			return err
		}
		if err := o.check(m.Codebook); err != nil {
			return err
		}
	}
	if m.Next == nil {
		return nil
	}
	if m.Next.Tower.Encoder != nn.EncoderPerformer || !m.Next.Tower.Causal {
		return errors.New("the network for the next answer is not a causal Performer")
	}
	return m.checkEncoder(m.Next.Tower, m.Next.Inputs)
}

// checkAsEncoder is [Model.check] for a pre-trained encoder, which has no members.
func (m *Model) checkAsEncoder() error {
	if err := m.checkInput(); err != nil {
		return err
	}
	return m.checkEncoder(m.Tower, m.Inputs)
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
	case len(o.Members) == 0 || len(o.Members) > maxMembers:
		return errors.New("an outcome has no members, or too many")
	case o.Calibration.Shortest < 0 || o.Early != nil && o.Early.Shortest < 0:
		return errors.New("a size is missing")
	case o.Typical != nil && o.Typical.isUnsound() || slices.ContainsFunc(o.Earlier, TypicalStudent.isUnsound):
		return errors.New("the usual student has an impossible number of interactions")
	case o.Counter != nil && len(o.Counter.Counted) != len(c.Features):
		return errors.New("the counts are of other features")
	}
	for _, member := range o.Members {
		if err := o.checkMember(c, member); err != nil {
			return err
		}
	}
	return nil
}

func (t TypicalStudent) isUnsound() bool {
	isImpossible := func(count int) bool { return count < 0 || count > maxTypicalLength }
	return isImpossible(t.Length) || slices.ContainsFunc(t.Clicks, isImpossible)
}

func (o *Outcome) checkMember(c *Codebook, member Member) error {
	if err := o.checkBlend(c, &member.Blend); err != nil {
		return err
	}
	if (member.Early == nil) != (o.Early == nil) || (member.Gate == nil) != (o.Early == nil) {
		return errors.New("a part of the model for early moments is missing")
	}
	if o.Early == nil {
		return nil
	}
	if err := o.checkBlend(c, member.Early); err != nil {
		return err
	}
	return o.checkBaseline(c, &Baseline{Trees: member.Gate})
}

func (o *Outcome) checkBlend(c *Codebook, b *Blend) error {
	ridge, probe := 0, 0
	if o.FrozenInputs != nil {
		ridge = o.Extras.summaryCount()
		probe = ridge + o.Tower.Hidden
	}
	if !b.Ridge.hasWidth(ridge) || !b.Probe.hasWidth(probe) {
		return errors.New("a regression has the wrong number of weights")
	}
	return o.checkBaseline(c, b.Baseline)
}

func (o *Outcome) checkBaseline(c *Codebook, b *Baseline) error {
	switch {
	case b == nil:
		return nil
	case b.Trees != nil && o.Counter == nil:
		return errors.New("it has trees, and nothing for them to read")
	case b.Trees != nil:
		return b.Trees.Check(o.Extras.summaryCount() + o.Counter.width(c) + o.Extras.momentCount())
	case !b.Linear.hasWidth(o.Extras.summaryCount()):
		return errors.New("a baseline has the wrong number of weights")
	}
	return nil
}

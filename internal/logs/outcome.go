package logs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Outcome is the part of a model that predicts one thing of a student.
type Outcome struct {
	// Name may be empty if there is only one.
	Name string `json:"outcome,omitempty"`
	// YesNo is set if what it predicts is the probability of yes.
	YesNo bool         `json:"yes_no,omitempty"`
	Tower nn.TowerSpec `json:"tower"`
	// Inputs names the features that the networks read, and FrozenInputs those that the
	// frozen encoder does. A model that isn't a blend has no frozen encoder.
	Inputs       []string `json:"inputs"`
	FrozenInputs []string `json:"frozen_inputs"`
	Members      []Member `json:"members,omitempty"`
	// Calibration is for histories that run up to the test. Early, if set, is for those that were cut short.
	Calibration Calibration  `json:"calibration,omitzero"`
	Early       *Calibration `json:"early,omitempty"`
	// Counter is set if a member has trees.
	Counter *Counter `json:"counter,omitempty"`
	// Extras and Usual are nil in a model of format 1.
	Extras *Extras `json:"extras,omitempty"`
	Usual  *Usual  `json:"usual,omitempty"`
}

// ErrNoScores is the error of a model that predicts only the next answer.
var ErrNoScores = errors.New("the model learned from no scores, so it predicts only the next answer")

// findOutcome returns the index of the named outcome. An empty name means the first.
func (m *Model) findOutcome(name string) (int, error) {
	outcomes := m.Outcomes()
	if len(outcomes) == 0 {
		return 0, ErrNoScores
	}
	i := slices.IndexFunc(outcomes, func(o *Outcome) bool { return name == "" || o.Name == name })
	if i < 0 {
		return 0, fmt.Errorf("the model has no outcome %q; it has %q", name, m.outcomeNames())
	}
	return i, nil
}

// outcomeNames is empty for a model whose one outcome has no name.
func (m *Model) outcomeNames() (names []string) {
	for _, o := range m.Outcomes() {
		if o.Name != "" {
			names = append(names, o.Name)
		}
	}
	return names
}

func (o *Outcome) check(c *Codebook) error {
	switch {
	case len(o.Members) == 0 || len(o.Members) > MaxLayers:
		return errors.New("an outcome has no members, or too many")
	case o.Calibration.Shortest < 0 || o.Early != nil && o.Early.Shortest < 0:
		return errors.New("a size is missing")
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

package dpa

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
)

const (
	kind        = "dpa"
	weightsFile = "weights.safetensors"
	// frozenName is where the weights hold the pre-trained encoder that the probes read.
	frozenName = "frozen"
)

// memberPrefix is where the weights hold fold k's network.
func memberPrefix(k int) string { return fmt.Sprint("member.", k, ".") }

// manifest is all of a model but its weights.
type manifest struct {
	Window int          `json:"window"`
	Tower  nn.TowerSpec `json:"tower"`
	// Inputs names the features that the networks read, and FrozenInputs those that the
	// frozen encoder does. A model that isn't a blend has no frozen encoder.
	Inputs       []string    `json:"inputs"`
	FrozenInputs []string    `json:"frozen_inputs"`
	Members      []member    `json:"members,omitempty"`
	Calibration  calibration `json:"calibration,omitzero"`
	Codebook     *codebook   `json:"codebook"`
}

// check refuses what prediction would index out of range or allocate without end.
func (m manifest) check() error {
	t := m.Tower
	switch {
	case m.Codebook == nil || len(m.Members) == 0 || len(m.Members) > maxLayers:
		return errors.New("it has no codebook or no members")
	case m.Window < 2 || m.Window > maxWindow || t.Layers > maxLayers:
		return errors.New("its sizes are past the limits")
	case min(t.Layers, t.Embedding, t.Hidden, t.Heads, t.HeadWidth, t.FeedForward, t.RandomFeatures, m.Calibration.Shortest) < 1:
		return errors.New("a size is missing")
	}
	for _, name := range slices.Concat(m.Inputs, m.FrozenInputs) {
		if !m.Codebook.has(name) {
			return fmt.Errorf("it reads %q, which is not among its features", name)
		}
	}
	for _, f := range m.Codebook.Features {
		if f.size() == 0 && !(f.High > f.Low) {
			return fmt.Errorf("feature %q has no values and no range", f.Name)
		}
	}
	ridge, probe := 0, 0
	if m.FrozenInputs != nil {
		ridge, probe = summaryCount, summaryCount+t.Hidden
	}
	for _, b := range m.Members {
		if len(b.Ridge.Weights) != ridge || len(b.Ridge.Means) != ridge || len(b.Probe.Weights) != probe || len(b.Probe.Means) != probe {
			return errors.New("a regression has the wrong number of weights")
		}
	}
	return nil
}

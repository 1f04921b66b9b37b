// Package logs is what training and serving share for interaction logs: the model's
// manifest, its input, its network and its decisions. Package answers mirrors it.
package logs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

const (
	kind        = "dpa"
	weightsFile = "weights.safetensors"
	// FrozenName is where the weights hold the pre-trained encoder that the probes read.
	FrozenName = "frozen"
)

// MemberPrefix is where the weights hold fold k's network.
func MemberPrefix(k int) string { return fmt.Sprint("member.", k, ".") }

// Limits on a network's shape, far above the paper's.
const (
	MaxWindow = 1 << 20
	MaxLayers = 256
)

// Model is all that prediction needs but the weights. As JSON it is the manifest.
type Model struct {
	Window int          `json:"window"`
	Tower  nn.TowerSpec `json:"tower"`
	// Inputs names the features that the networks read, and FrozenInputs those that the
	// frozen encoder does. A model that isn't a blend has no frozen encoder.
	Inputs       []string    `json:"inputs"`
	FrozenInputs []string    `json:"frozen_inputs"`
	Members      []Member    `json:"members,omitempty"`
	Calibration  Calibration `json:"calibration,omitzero"`
	Codebook     *Codebook   `json:"codebook"`
	// Counter is set if a member has trees.
	Counter *Counter `json:"counter,omitempty"`
	// Tested describes the students that it was tested on. No estimate depends on it, so any format can hold it.
	Tested *drift.Summary `json:"tested,omitempty"`
}

// Save writes the model with its weights.
func (m *Model) Save(dir string, weights nn.Arrays) error { return m.write(dir, kind, weights) }

// SaveEncoder writes a pre-trained encoder, which has no members and can't predict.
func (m *Model) SaveEncoder(dir string, weights nn.Arrays) error {
	return m.write(dir, kind+" encoder", weights)
}

func (m *Model) write(dir, kind string, weights nn.Arrays) error {
	saved, format := *m, 1
	saved.Codebook = m.Codebook.veiled()
	if saved.Codebook.Veiled || slices.ContainsFunc(m.Members, func(b Member) bool { return b.Baseline != nil }) {
		format = 2
	}
	return folder.WriteModel(dir, kind, format, saved, map[string]folder.Content{weightsFile: folder.Weights(weights)})
}

// check refuses what prediction would index out of range or allocate without end.
func (m *Model) check() error {
	t := m.Tower
	switch {
	case m.Codebook == nil || len(m.Members) == 0 || len(m.Members) > MaxLayers:
		return errors.New("it has no codebook or no members")
	case m.Window < 2 || m.Window > MaxWindow || t.Layers > MaxLayers:
		return errors.New("its sizes are past the limits")
	case min(t.Layers, t.Embedding, t.Hidden, t.Heads, t.HeadWidth, t.FeedForward, t.RandomFeatures, m.Calibration.Shortest) < 1:
		return errors.New("a size is missing")
	}
	for _, name := range slices.Concat(m.Inputs, m.FrozenInputs) {
		if !m.Codebook.Has(name) {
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
		ridge, probe = SummaryCount, SummaryCount+t.Hidden
	}
	for _, b := range m.Members {
		if len(b.Ridge.Weights) != ridge || len(b.Ridge.Means) != ridge || len(b.Probe.Weights) != probe || len(b.Probe.Means) != probe {
			return errors.New("a regression has the wrong number of weights")
		}
		if err := m.checkBaseline(b.Baseline); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) checkBaseline(b *Baseline) error {
	switch {
	case m.Counter != nil && len(m.Counter.Counted) != len(m.Codebook.Features):
		return errors.New("the counts are of other features")
	case b == nil:
		return nil
	case b.Trees != nil && m.Counter == nil:
		return errors.New("it has trees, and nothing for them to read")
	case b.Trees != nil:
		return b.Trees.Check(SummaryCount + m.Counter.width(m.Codebook))
	case len(b.Linear.Weights) != SummaryCount || len(b.Linear.Means) != SummaryCount:
		return errors.New("a baseline has the wrong number of weights")
	}
	return nil
}

// Package logs is what training and serving share for interaction logs: the model's
// manifest, its input, its network and its decisions. Package answers mirrors it.
package logs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Model is all that prediction needs but the weights. As JSON it is the manifest.
type Model struct {
	// Window is the number of positions that a network reads: cls, and the latest Window-1 interactions.
	Window int `json:"window"`
	// Outcome is the first outcome, and More the others. A model that learned no scores has one with no members.
	Outcome
	More []*Outcome `json:"more,omitempty"`
	// Next is nil unless the model predicts the next answer.
	Next     *Next     `json:"next,omitempty"`
	Codebook *Codebook `json:"codebook"`
	// Tested describes the students that it was tested on. No estimate depends on it, so any format can hold it.
	Tested *drift.Summary `json:"tested,omitempty"`
}

// Outcomes lists what the model predicts from a whole history.
func (m *Model) Outcomes() []*Outcome {
	if len(m.Members) == 0 {
		return nil
	}
	return append([]*Outcome{&m.Outcome}, m.More...)
}

// AddOutcome adds an outcome to the model, and the outcome's own weights to all the model's weights.
func (m *Model) AddOutcome(all nn.Arrays, o *Outcome, own nn.Arrays) {
	count := len(m.Outcomes())
	nn.Put(all, OutcomePrefix(count), own)
	if count == 0 {
		m.Outcome = *o
	} else {
		m.More = append(m.More, o)
	}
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

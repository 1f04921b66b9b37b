// Package logs is what training and serving share for interaction logs: the model's
// manifest, its input, its network and its decisions. Package answers mirrors it.
package logs

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Model is all that prediction needs but the weights. As JSON it is the manifest.
type Model struct {
	// Window is the number of positions that a network reads: cls, and the latest Window-1 interactions.
	Window int `json:"window"`
	// Outcomes lists what it predicts from a whole history.
	Outcomes []*Outcome `json:"outcomes,omitempty"`
	// Pretrained is set in a pre-trained encoder, which predicts nothing.
	Pretrained *Encoding `json:"pretrained,omitempty"`
	// Copies goes with Pretrained. It has the ways in which rows of its log were one interaction.
	Copies Copies `json:"copies,omitempty"`
	// Next is nil unless the model predicts the next answer.
	Next *Next `json:"next,omitempty"`
	// Curriculum is nil unless the log said which answers were right. A model that has a Next has one.
	Curriculum *Curriculum `json:"curriculum,omitempty"`
	Codebook   *Codebook   `json:"codebook"`
	// Stored is set in a model that was read from its folder.
	Stored folder.Stored `json:"-"`
}

// AddOutcome adds an outcome to the model, and the outcome's own weights to all the model's weights.
func (m *Model) AddOutcome(all nn.Arrays, o *Outcome, own nn.Arrays) {
	nn.Put(all, OutcomePrefix(len(m.Outcomes)), own)
	m.Outcomes = append(m.Outcomes, o)
}

// ErrNoScores is the error of a model that predicts only the next answer.
var ErrNoScores = errors.New("the model learned from no scores, so it predicts only the next answer")

// findOutcome returns the index of the named outcome. An empty name means the first.
func (m *Model) findOutcome(name string) (int, error) {
	if len(m.Outcomes) == 0 {
		return 0, ErrNoScores
	}
	i := slices.IndexFunc(m.Outcomes, func(o *Outcome) bool { return name == "" || o.Name == name })
	if i < 0 {
		return 0, fmt.Errorf("the model has no outcome %q; it has %q", name, m.OutcomeNames())
	}
	return i, nil
}

// Find returns the named outcome. An empty name means the first.
func (m *Model) Find(name string) (*Outcome, error) {
	i, err := m.findOutcome(name)
	if err != nil {
		return nil, err
	}
	return m.Outcomes[i], nil
}

// InputFor returns the settings by which files were read when a part of the model was trained.
func (m *Model) InputFor(part Provenance) json.RawMessage {
	if part.Input != nil {
		return part.Input
	}
	return m.Stored.Input
}

// MainInput is [Model.InputFor] the first outcome, or if there is none the next answer.
func (m *Model) MainInput() json.RawMessage {
	if len(m.Outcomes) == 0 {
		return m.InputFor(m.Next.Provenance)
	}
	return m.InputFor(m.Outcomes[0].Provenance)
}

// Keep readies the model's parts for a later model, which may read files in another way than this input says.
func (m *Model) Keep(input json.RawMessage) {
	m.Stored.Input = input
	for _, o := range m.Outcomes {
		o.Input = m.InputFor(o.Provenance)
	}
	if m.Next != nil {
		m.Next.Input = m.InputFor(m.Next.Provenance)
	}
	if m.Curriculum != nil {
		m.Curriculum.Input = m.InputFor(m.Curriculum.Provenance)
	}
}

// OutcomeNames is empty for a model whose one outcome has no name.
func (m *Model) OutcomeNames() (names []string) {
	for _, o := range m.Outcomes {
		if o.Name != "" {
			names = append(names, o.Name)
		}
	}
	return names
}

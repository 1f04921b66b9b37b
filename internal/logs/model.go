// Package logs is what training and serving share for interaction logs: the model's
// manifest, its input, its network and its decisions. Package answers mirrors it.
package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/eval/drift"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/weights"
)

const (
	kind        = "dpa"
	encoderKind = "dpa encoder"
	weightsFile = "weights.safetensors"
	// FrozenName is where an outcome's weights hold the pre-trained encoder that the probes read.
	FrozenName = "frozen"
	// NextName is where the weights hold the network that predicts the next answer.
	NextName = "next"
)

// OutcomePrefix is where the weights hold outcome i's networks.
func OutcomePrefix(i int) string {
	if i == 0 {
		return ""
	}
	return fmt.Sprint("outcome.", i, ".")
}

// MemberPrefix is where an outcome's weights hold fold k's network.
func MemberPrefix(k int) string { return fmt.Sprint("member.", k, ".") }

// Limits on a network's shape, far above the paper's.
const (
	MaxWindow = 1 << 20
	MaxLayers = 256
)

// Model is all that prediction needs but the weights. As JSON it is the manifest.
type Model struct {
	Window int `json:"window"`
	// Outcome is the first outcome, and More the others. A model that learned no scores has one with no members.
	Outcome
	More     []*Outcome `json:"more,omitempty"`
	Next     *Next      `json:"next,omitempty"`
	Codebook *Codebook  `json:"codebook"`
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

// AddOutcome makes an outcome and its weights a part of the model and of the model's weights.
func (m *Model) AddOutcome(all nn.Arrays, o *Outcome, own nn.Arrays) {
	count := len(m.Outcomes())
	nn.Put(all, OutcomePrefix(count), own)
	if count == 0 {
		m.Outcome = *o
	} else {
		m.More = append(m.More, o)
	}
}

// Save writes the model with its weights.
func (m *Model) Save(dir string, arrays nn.Arrays) error { return m.write(dir, kind, arrays) }

// SaveEncoder writes a pre-trained encoder, which has no members and can't predict.
func (m *Model) SaveEncoder(dir string, arrays nn.Arrays) error {
	return m.write(dir, encoderKind, arrays)
}

func (m *Model) write(dir, kind string, arrays nn.Arrays) error {
	saved := *m
	saved.Codebook = m.Codebook.withRareHashed()
	format := 2
	if kind == encoderKind && !saved.Codebook.HashesRare {
		format = 1
	}
	return folder.WriteModel(dir, kind, format, saved, map[string]folder.Content{weightsFile: folder.Weights(arrays)})
}

// ReadModel returns a saved model with its weights, for training to go on from.
func ReadModel(fsys fs.FS) (*Model, nn.Arrays, error) { return read(fsys, kind, (*Model).check) }

// ReadEncoder is [ReadModel] for what [Model.SaveEncoder] wrote.
func ReadEncoder(fsys fs.FS) (*Model, nn.Arrays, error) {
	return read(fsys, encoderKind, func(m *Model) error {
		if err := m.checkInput(); err != nil {
			return err
		}
		return m.checkEncoder(m.Tower, m.Inputs)
	})
}

func read(fsys fs.FS, kind string, check func(*Model) error) (m *Model, arrays nn.Arrays, err error) {
	m = &Model{}
	err = folder.ReadModel(fsys, kind, m, func(files fs.FS) (err error) {
		if err := check(m); err != nil {
			return fmt.Errorf("%s is damaged: %w", folder.Manifest, err)
		}
		arrays, _, err = weights.Read(files, weightsFile)
		return err
	})
	return m, arrays, err
}

// check refuses what prediction would index out of range or allocate without end.
func (m *Model) check() error {
	if err := m.checkInput(); err != nil {
		return err
	}
	if len(m.Members) == 0 && m.Next == nil || slices.Contains(m.More, nil) {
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

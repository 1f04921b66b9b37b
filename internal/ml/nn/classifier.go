package nn

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// The activations that follow a pooler's dense layer.
const (
	Tanh = "tanh"
	GELU = "gelu"
	ReLU = "relu"
)

// Pool puts states through a pooler's dense layer and its activation. The default is BERT's, [Tanh].
func Pool(dense ml.Linear, activation string, states ml.Tensor) ml.Tensor {
	switch activation {
	case GELU:
		return dense.ForwardGELU(states)
	case ReLU:
		return dense.Forward(states).ReLU()
	}
	return dense.Forward(states).Tanh()
}

// Classifier is a checkpoint's head for whole sequences: a pooler on the first position, and then a linear layer.
type Classifier struct {
	Pooler, Output Arrays
	Activation     string
}

// classifierLayout has the prefixes of a classifier's two layers in a checkpoint, and the activation between them.
type classifierLayout struct{ pooler, output, activation string }

// find returns nil unless the file has both layers, in shapes that fit the encoder.
func (l classifierLayout) find(file Arrays, c BERTConfig) *Classifier {
	found := &Classifier{Pooler: Below(file, l.pooler), Output: Below(file, l.output), Activation: l.activation}
	if !isLinear(found.Pooler, c.Hidden, c.Hidden) || !isLinear(found.Output, c.Hidden, found.Classes()) {
		return nil
	}
	return found
}

// Classes returns the number of its outputs.
func (c *Classifier) Classes() int { return len(c.Output["bias"].Data) }

func isLinear(layer Arrays, in, out int) bool {
	shape := []int64{int64(out), int64(in)}
	return len(layer) == 2 && len(layer["bias"].Data) == out && slices.Equal(layer["weight"].Shape, shape)
}

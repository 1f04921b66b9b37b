// Package trees is gradient-boosted regression trees (Friedman 2001), as a baseline.
package trees

import (
	"errors"
	"slices"

	"github.com/edscore-go/edscore/internal/method/linear"
)

// Model predicts Base plus a leaf's value from each tree.
type Model struct {
	Base  float64 `json:"base"`
	Trees []Tree  `json:"trees"`
	// Logistic is set if that sum is a logit, and the prediction its probability.
	Logistic bool `json:"logistic,omitempty"`
}

// Tree is a full binary tree. The children of split i are 2i+1 and 2i+2, and the leaves follow the splits.
type Tree struct {
	// A row goes right if its value of the split's input is above the threshold. An unknown value, NaN, goes left.
	Inputs     []int     `json:"inputs"`
	Thresholds []float64 `json:"thresholds"`
	Leaves     []float64 `json:"leaves"`
}

// Predict applies the model to one row.
func (m *Model) Predict(x []float64) float64 {
	y := m.Base
	for _, t := range m.Trees {
		y += t.Leaves[t.leaf(x)]
	}
	return m.output(y)
}

func (m *Model) output(sum float64) float64 {
	if m.Logistic {
		return linear.Sigmoid(sum)
	}
	return sum
}

func (t Tree) leaf(x []float64) int {
	node := 0
	for node < len(t.Inputs) {
		if x[t.Inputs[node]] > t.Thresholds[node] {
			node = 2*node + 2
		} else {
			node = 2*node + 1
		}
	}
	return node - len(t.Inputs)
}

// Check refuses a model that would index out of range on rows of the given width.
func (m *Model) Check(width int) error {
	isOutside := func(input int) bool { return input < 0 || input >= width }
	for _, t := range m.Trees {
		isFull := len(t.Thresholds) == len(t.Inputs) && len(t.Leaves) == len(t.Inputs)+1
		if !isFull || slices.ContainsFunc(t.Inputs, isOutside) {
			return errors.New("a tree has the wrong shape")
		}
	}
	return nil
}

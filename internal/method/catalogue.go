package method

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
)

// Catalogue lists the methods for one kind of input, whose targets have the type T. Each method's own file adds it.
type Catalogue[T, X, O any] []Entry[T, X, O]

// Entry is a method in a catalogue.
type Entry[T, X, O any] struct {
	Info
	// For returns the method for a target, with its weight in a blend before any validation case is seen.
	// The method is nil if it doesn't suit the target.
	For func(T) (method Method[X, O], prior float64)
	// New returns an empty value of the type that the method's Fit returns, to read a stored one into.
	New func() Fitted[X, O]
}

// Info is what results and reports know of a method.
type Info struct {
	// Name is stored in models, so it never changes.
	Name string `json:"name"`
	// About completes the sentence "NAME is".
	About string `json:"-"`
	// Baseline is set for a simple method that the model is compared with. Constant is set if it reads no input.
	Baseline, Constant bool  `json:"-"`
	Needs              Needs `json:"-"`
	// Quick is set if it learns from some dozens of cases in milliseconds.
	Quick bool `json:"-"`
}

// Describe returns the method as a table of held-out cases lists it.
func (i Info) Describe() heldout.Method {
	m := heldout.Method{Name: i.Name, About: i.About, Role: heldout.Part, CanShip: i.Baseline && !i.Constant}
	switch {
	case i.Constant:
		m.Role = heldout.Constant
	case i.Baseline:
		m.Role = heldout.Baseline
	}
	return m
}

// Needs is a set of the costly inputs that methods read. A model makes only those that its methods need.
type Needs uint8

// The costly inputs.
const (
	// Network is the output of a fine-tuned network.
	Network Needs = 1 << iota
	// Encoder is what is read from the states of the pre-trained encoder, frozen.
	Encoder
	// Forecasts is what that encoder says of a student's future.
	Forecasts
	// Counts is statistics of every feature of a history.
	Counts
)

// Pretrained is the inputs that come from an encoder.
const Pretrained = Network | Encoder | Forecasts

// Add adds a method.
func (c *Catalogue[T, X, O]) Add(e Entry[T, X, O]) { *c = append(*c, e) }

// Member returns the named method, with an empty Fitted to read a stored one into.
func (c Catalogue[T, X, O]) Member(name string, weight float64) (Member[X, O], error) {
	i := slices.IndexFunc(c, func(e Entry[T, X, O]) bool { return e.Name == name })
	if i < 0 {
		return Member[X, O]{}, fmt.Errorf("this edscore has no method %q", name)
	}
	return Member[X, O]{Info: c[i].Info, Weight: weight, Fitted: c[i].New()}, nil
}

// Decode reads members from their JSON, each into its own type.
func (c Catalogue[T, X, O]) Decode(data json.RawMessage) (members Members[X, O], err error) {
	var stored []struct {
		Name   string
		Weight float64
		Fitted json.RawMessage
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	for _, s := range stored {
		member, err := c.Member(s.Name, s.Weight)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(s.Fitted, member.Fitted); err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return members, nil
}

// Parts returns the methods that suit a target, of those that keep accepts.
func (c Catalogue[T, X, O]) Parts(target T, keep func(Info) bool) (parts []Part[X, O]) {
	for _, e := range c {
		if m, prior := e.For(target); m != nil && keep(e.Info) {
			parts = append(parts, Part[X, O]{Info: e.Info, Method: m, Prior: prior})
		}
	}
	return parts
}

package answers

import (
	"errors"

	"github.com/edscore-go/edscore/internal/answers/ideas"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/text/tfidf"
)

// Methods lists the ways to score an item. Each file method_*.go adds its own.
var Methods method.Catalogue[Subject, Evidence, []float64]

type (
	entry      = method.Entry[Subject, Evidence, []float64]
	fitter     = method.Method[Evidence, []float64]
	fitted     = method.Fitted[Evidence, []float64]
	selfTested = method.SelfTested[Evidence, []float64]
	// Set is what a method learns an item from.
	Set = method.Set[Evidence]
	// Members are an item's fitted methods.
	Members = method.Members[Evidence, []float64]
)

// Subject is what methods know of an item before any of its answers.
type Subject struct {
	*Item
	// Ideas is nil until they have been found.
	Ideas *ideas.Set
}

// Evidence is what methods read of one answer.
type Evidence struct {
	Text  string
	Grams tfidf.Grams `json:"-"`
	// Ideas has the answer's features by its question's ideas, if the item has those.
	Ideas []float32 `json:"-"`
	// Logits are the network's, or zeros if the item has none.
	Logits []float64
}

// vectors is named lists of numbers, as a model's file has them.
type vectors = map[string][]float32

// bulky is a fitted method that is stored as vectors, beside whatever its JSON has.
type bulky interface {
	vectors() vectors
	// load undoes vectors, for a scale of so many levels.
	load(from vectors, levels int) error
}

var errMisfit = errors.New("its parts don't fit together")

// Packed is some members as JSON can hold them, in the precision that a model saves.
type Packed struct {
	Blend Blend
	// Vectors has those of each member that is bulky.
	Vectors []vectors
}

// Pack packs some members.
func Pack(members Members) Packed {
	p := Packed{Blend: Blend(members), Vectors: make([]vectors, len(members))}
	for i, m := range members {
		if b, ok := m.Fitted.(bulky); ok {
			p.Vectors[i] = b.vectors()
		}
	}
	return p
}

// Unpack returns the members, given the number of levels on their scale.
func (p Packed) Unpack(levels int) (Members, error) {
	for i, m := range p.Blend {
		if b, ok := m.Fitted.(bulky); ok {
			if err := b.load(p.Vectors[i], levels); err != nil {
				return nil, err
			}
		}
	}
	return Members(p.Blend), nil
}

// Decision turns an answer's evidence into a score. It is fitted on validation data.
type Decision struct {
	Blend Blend `json:"methods"`
	method.Stretch
	// An answer is reviewed if its confidence is below Threshold.
	Threshold float64 `json:"threshold"`
}

// Blend is a fitted stack, as a model stores it.
type Blend Members

// UnmarshalJSON reads each method into its own type.
func (b *Blend) UnmarshalJSON(data []byte) error {
	members, err := Methods.Decode(data)
	*b = Blend(members)
	return err
}

// Choose makes a prediction on a scale.
func (d Decision) Choose(s method.Scale, e Evidence) method.Choice {
	target := s.Target()
	return target.Choose(Members(d.Blend).Predict(target, e), d.Stretch)
}

// Package nn holds the networks, each written once against package ml, for training and for every back end.
// Its code has no frees and no error checks, and it works on packed rows, never on padding.
package nn

import (
	"fmt"
	"math/rand/v2"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/seed"
)

// Param is one named weight.
type Param struct {
	Tensor ml.Tensor
	Name   string
	Shape  []int
	// Rate multiplies the learning rate. It is zero for a buffer, which isn't trained.
	Rate float64
	// Loaded is false for a weight that began from its initialiser.
	Loaded bool
	// Redraw is set for a buffer that training draws again from time to time.
	Redraw Init
}

// Params lists a model's weights, which a store holds.
type Params struct {
	List    []*Param
	store   ml.Store
	seed    uint64
	sources []*source
	// outline has the weights instead, if there is no store.
	outline Arrays
	// borrowed has the weights that belong to another tree, by name.
	borrowed map[string]*Param
}

// NewParams returns an empty tree. A weight's starting value depends only on the seed and its name.
func NewParams(store ml.Store, seed uint64) *Params { return &Params{store: store, seed: seed} }

// Outline returns the weights that build asks for. It makes no tensors, so the network that build makes can't be run.
// The error is that of [Params.Err].
func Outline(seed uint64, build func(root Path)) (Arrays, error) {
	params := &Params{seed: seed, outline: Arrays{}}
	build(params.Root())
	return params.outline, params.Err()
}

// Borrow makes a weight of this tree the very one that has its name in another, which must use the same store.
func (p *Params) Borrow(from *Params, name string) {
	if p.borrowed == nil {
		p.borrowed = map[string]*Param{}
	}
	for _, param := range from.List {
		if param.Name == name {
			p.borrowed[name] = param
		}
	}
}

// Path is a place in the tree of names, which match those of the checkpoint.
type Path struct {
	params    *Params
	prefix    string
	source    *source
	rate      float64
	precision ml.Precision
}

// Root returns the top of the tree.
func (p *Params) Root() Path { return Path{params: p, rate: 1} }

// Sub returns a place below p.
func (p Path) Sub(names ...any) Path {
	for _, name := range names {
		p.prefix += fmt.Sprint(name, ".")
	}
	return p
}

// ScaleRate multiplies the learning rate of the weights below p.
func (p Path) ScaleRate(factor float64) Path {
	p.rate *= factor
	return p
}

// Frozen keeps the weights below p from being trained.
func (p Path) Frozen() Path { return p.ScaleRate(0) }

// In sets the precision of the layers below p. A model that is not all in fp32 can only predict.
func (p Path) In(precision ml.Precision) Path {
	p.precision = precision
	return p
}

// Init fills a new weight.
type Init func(rng *rand.Rand, values []float32)

// Constant starts every value at x.
func Constant(x float64) Init {
	return func(_ *rand.Rand, values []float32) {
		for i := range values {
			values[i] = float32(x)
		}
	}
}

// Normal starts from a Gaussian with mean zero.
func Normal(deviation float64) Init {
	return func(rng *rand.Rand, values []float32) {
		for i := range values {
			values[i] = float32(rng.NormFloat64() * deviation)
		}
	}
}

// Draw returns the values of a weight with the given shape.
func (init Init) Draw(rng *rand.Rand, shape []int) []float32 {
	values := make([]float32, Count(shape))
	init(rng, values)
	return values
}

// Weight adds a trained weight. It is nil if its source lacks it.
func (p Path) Weight(name string, init Init, shape ...int) ml.Tensor {
	return p.add(name, init, shape).Tensor
}

// Random adds a buffer that is saved with the weights, and changes only when training draws it again.
func (p Path) Random(name string, init Init, shape ...int) ml.Tensor {
	param := p.Frozen().add(name, init, shape)
	param.Redraw = init
	return param.Tensor
}

func (p Path) add(name string, init Init, shape []int) *Param {
	if param, ok := p.params.borrowed[p.prefix+name]; ok {
		return param
	}
	param := &Param{Name: p.prefix + name, Shape: shape, Rate: p.rate, Loaded: p.source != nil}
	var values []float32
	if param.Loaded {
		values = p.source.take(param.Name, shape)
	} else {
		values = init.Draw(seed.Rand(p.params.seed, "init", param.Name), shape)
	}
	switch {
	case values == nil: // nothing is allocated for a size that the file doesn't back
	case p.params.store == nil:
		p.params.outline[param.Name] = NewArray(values, shape)
	default:
		param.Tensor = p.params.store.Weight(values, shape, p.rate > 0)
		p.params.List = append(p.params.List, param)
	}
	return param
}

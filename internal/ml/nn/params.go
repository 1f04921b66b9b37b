// Package nn holds the networks. Its code runs inside torch.Do, so it has no frees
// and no error checks, and it works on packed rows, never on padding.
package nn

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/seed"
)

// Arrays holds weights by name, on the host.
type Arrays = map[string]weights.Array

// Param is one named weight.
type Param struct {
	torch.Tensor
	Name string
	// Rate multiplies the learning rate. It is zero for a buffer, which isn't trained.
	Rate float64
	// Loaded is false for a weight that began from its initialiser.
	Loaded bool
	// redraw is set for a buffer that training draws again from time to time.
	redraw Init
}

// Params owns a model's weights, until Free.
type Params struct {
	List   []*Param
	Device torch.Device
	// Precision is what Transformer layers round their weights to as they are built. A rounded model can only predict.
	Precision Precision
	seed      uint64
	sources   []*source
	linears   []*torch.Rounded
}

// NewParams returns an empty tree. A weight's starting value depends only on the seed and its name.
func NewParams(device torch.Device, seed uint64) *Params { return &Params{Device: device, seed: seed} }

// Path is a place in the tree of names, which match those of the checkpoint.
type Path struct {
	params *Params
	prefix string
	source *source
	rate   float64
}

// Root returns the top of the tree.
func (p *Params) Root() Path { return Path{params: p, rate: 1} }

// Device returns where the weights live.
func (p Path) Device() torch.Device { return p.params.Device }

// Sub returns a place below p.
func (p Path) Sub(names ...any) Path {
	for _, name := range names {
		p.prefix += fmt.Sprint(name, ".")
	}
	return p
}

// Faster multiplies the learning rate of the weights below p.
func (p Path) Faster(factor float64) Path {
	p.rate *= factor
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

// Weight adds a trained weight.
func (p Path) Weight(name string, init Init, shape ...int) torch.Tensor {
	return p.add(name, init, shape).Tensor
}

// Random adds a buffer that is saved with the weights and changed only by [Params.Redraw].
func (p Path) Random(name string, init Init, shape ...int) torch.Tensor {
	param := p.Faster(0).add(name, init, shape)
	param.redraw = init
	return param.Tensor
}

func (p Path) add(name string, init Init, shape []int) *Param {
	param := &Param{Name: p.prefix + name, Rate: p.rate, Loaded: p.source != nil}
	torch.Scoped(func() torch.Tensor {
		var values torch.Tensor
		if p.source == nil {
			values = p.Device().Floats(fill(init, seed.Rand(p.params.seed, "init", param.Name), shape), shape...)
		} else if values = p.source.take(param.Name, p.Device(), shape); !values.Defined() {
			return values // nothing is allocated for a size that the file doesn't back
		}
		param.Tensor = values.Track(p.rate > 0).Keep()
		p.params.List = append(p.params.List, param)
		return torch.Tensor{}
	})
	return param
}

func fill(init Init, rng *rand.Rand, shape []int) []float32 {
	n := 1
	for _, size := range shape {
		n *= size
	}
	values := make([]float32, n)
	init(rng, values)
	return values
}

// Redraw draws every buffer from [Path.Random] again.
func (p *Params) Redraw(from uint64) {
	for _, param := range p.List {
		if param.redraw != nil {
			shape := param.Shape()
			param.Assign(p.Device.Floats(fill(param.redraw, seed.Rand(from, param.Name), shape), shape...))
		}
	}
}

// Arrays copies the weights to the host.
func (p *Params) Arrays() Arrays {
	arrays := Arrays{}
	for _, param := range p.List {
		arrays[param.Name] = ToArray(param.Tensor)
	}
	return arrays
}

// Load overwrites every weight from arrays.
func (p *Params) Load(arrays Arrays) {
	for _, param := range p.List {
		Restore(param.Tensor, arrays, param.Name)
	}
}

// Free releases the weights.
func (p *Params) Free() {
	for _, param := range p.List {
		param.Free()
	}
	for _, linear := range p.linears {
		linear.Free()
	}
	p.List, p.linears = nil, nil
}

// ToArray copies a tensor to the host.
func ToArray(t torch.Tensor) weights.Array {
	array := weights.Array{Data: t.Values()}
	for _, size := range t.Shape() {
		array.Shape = append(array.Shape, int64(size))
	}
	return array
}

// Restore overwrites a tensor from the named array.
func Restore(t torch.Tensor, arrays Arrays, name string) {
	array, ok := arrays[name]
	if !ok {
		torch.Fail("weight %s is missing", name)
	}
	torch.Scoped(func() torch.Tensor {
		t.Assign(t.Device().Floats(array.Data, t.Shape()...))
		return torch.Tensor{}
	})
}

// Below returns the arrays whose names start with prefix, without it, or nil if there are none.
func Below(arrays Arrays, prefix string) Arrays {
	var below Arrays
	for name, array := range arrays {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if below == nil {
				below = Arrays{}
			}
			below[rest] = array
		}
	}
	return below
}

// Put adds arrays to dst with prefix before their names.
func Put(dst Arrays, prefix string, arrays Arrays) {
	for name, array := range arrays {
		dst[prefix+name] = array
	}
}

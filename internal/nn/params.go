// Package nn holds the networks. Its code runs inside torch.Do, so it has no frees
// and no error checks, and it works on packed rows, never on padding.
package nn

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/internal/torch"
	"github.com/edscore-go/edscore/internal/weights"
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
	// Int8 has Transformer layers round their weights as they are built. Such a model can only predict.
	Int8    bool
	seed    uint64
	sources []*source
}

// source is a set of arrays that a part of the tree must take its weights from.
type source struct {
	prefix   string
	unused   Arrays
	problems []error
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

// From makes the weights below p come from arrays, whose names are relative to p.
// Loading is strict: see [Params.Err]. With nil arrays they start afresh.
func (p Path) From(arrays Arrays) Path {
	p.source = nil
	if arrays != nil {
		p.source = &source{prefix: p.prefix, unused: maps.Clone(arrays)}
		p.params.sources = append(p.params.sources, p.source)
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
	var values []float32
	if p.source == nil {
		values = fill(init, seed.Rand(p.params.seed, "init", param.Name), shape)
	} else if values = p.source.take(param.Name, shape); values == nil {
		return param // nothing is allocated for a size that the file doesn't back
	}
	torch.Scoped(func() torch.Tensor {
		param.Tensor = p.params.Device.Floats(values, shape...).Track(p.rate > 0).Keep()
		return torch.Tensor{}
	})
	p.params.List = append(p.params.List, param)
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

func (s *source) take(name string, shape []int) []float32 {
	name = strings.TrimPrefix(name, s.prefix)
	array, ok := s.unused[name]
	delete(s.unused, name)
	switch {
	case !ok:
		s.problems = append(s.problems, fmt.Errorf("weight %s is missing", name))
	case !slices.EqualFunc(array.Shape, shape, func(a int64, b int) bool { return a == int64(b) }):
		s.problems = append(s.problems, fmt.Errorf("weight %s has shape %v, not %v", name, array.Shape, shape))
	default:
		return array.Data
	}
	return nil
}

// Err names every weight that a source lacked, had in another shape, or had to
// spare. Call it once the model is built and before using it.
func (p *Params) Err() error {
	var problems []error
	for _, s := range p.sources {
		problems = append(problems, s.problems...)
		for _, name := range slices.Sorted(maps.Keys(s.unused)) {
			problems = append(problems, fmt.Errorf("weight %s is not part of this model", name))
		}
	}
	p.sources = nil
	return errors.Join(problems...)
}

// round replaces a weight by its levels and steps.
func (p *Params) round(weight torch.Tensor) (q *torch.Int8) {
	param := p.List[slices.IndexFunc(p.List, func(param *Param) bool { return param.Tensor == weight })]
	torch.Scoped(func() torch.Tensor {
		q = new(torch.Quantize(weight))
		q.Levels, q.Steps = q.Levels.Keep(), q.Steps.Keep()
		return torch.Tensor{}
	})
	weight.Free()
	param.Tensor, param.Rate = q.Levels, 0
	p.List = append(p.List, &Param{Tensor: q.Steps, Name: param.Name + ".steps"})
	return q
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
	p.List = nil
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

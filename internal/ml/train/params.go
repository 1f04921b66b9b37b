package train

import (
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/seed"
)

// Params is the weights of a model that is being trained. They last until Free.
type Params struct {
	*nn.Params
	*torch.Weights
}

// NewParams returns an empty tree of weights on the device.
func NewParams(device torch.Device, seed uint64) Params {
	store := &torch.Weights{Device: device}
	return Params{Params: nn.NewParams(store, seed), Weights: store}
}

// redraw draws every buffer from [nn.Path.Random] again.
func (p Params) redraw(from uint64) {
	for _, param := range p.List {
		if param.Redraw != nil {
			values := param.Redraw.Draw(seed.Rand(from, param.Name), param.Shape)
			torch.Of(param.Tensor).Assign(p.Device.Floats(values, param.Shape...))
		}
	}
}

// Arrays copies the weights to the host.
func (p Params) Arrays() nn.Arrays {
	arrays := nn.Arrays{}
	for _, param := range p.List {
		arrays[param.Name] = toArray(torch.Of(param.Tensor))
	}
	return arrays
}

// load overwrites every weight from arrays.
func (p Params) load(arrays nn.Arrays) {
	for _, param := range p.List {
		restore(torch.Of(param.Tensor), arrays, param.Name)
	}
}

func toArray(t torch.Tensor) weights.Array { return nn.NewArray(t.Values(), t.Shape()) }

// restore overwrites a tensor from the named array.
func restore(t torch.Tensor, arrays nn.Arrays, name string) {
	array, ok := arrays[name]
	if !ok {
		panics.Fail("weight %s is missing", name)
	}
	torch.Scoped(func() torch.Tensor {
		t.Assign(t.Device().Floats(array.Data, t.Shape()...))
		return torch.Tensor{}
	})
}

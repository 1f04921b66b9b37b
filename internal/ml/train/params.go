package train

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/seed"
)

// Params is the weights of a model that is being trained. They last until Close.
type Params struct {
	*nn.Params
	ml.Learner
}

// NewParams returns an empty tree of weights on the processor.
func NewParams(processor devices.Processor, seed uint64) Params {
	learner := processor.NewLearner()
	return Params{Params: nn.NewParams(learner, seed), Learner: learner}
}

// redraw draws every buffer from [nn.Path.Random] again.
func (p Params) redraw(from uint64) {
	for _, param := range p.List {
		if param.Redraw != nil {
			p.Assign(param.Tensor, param.Redraw.Draw(seed.Rand(from, param.Name), param.Shape))
		}
	}
}

// Arrays copies the weights to the host.
func (p Params) Arrays() nn.Arrays { return arraysOf(p.List) }

func arraysOf(params []*nn.Param) nn.Arrays {
	arrays := nn.Arrays{}
	for _, param := range params {
		arrays[param.Name] = nn.NewArray(param.Tensor.Values(), param.Shape)
	}
	return arrays
}

// load overwrites every weight from arrays.
func (p Params) load(arrays nn.Arrays) { p.restore(p.List, arrays) }

// restore overwrites some tensors from the arrays with their names.
func (p Params) restore(params []*nn.Param, arrays nn.Arrays) {
	for _, param := range params {
		array, ok := arrays[param.Name]
		if !ok {
			panics.Fail("weight %s is missing", param.Name)
		}
		p.Assign(param.Tensor, array.Data)
	}
}

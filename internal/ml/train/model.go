package train

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/pretrain"
)

// Model is a kind of network as pre-training sees it.
type Model struct {
	Framing nn.Framing
	Main    Tower
	// Generator is needed only if a term of the plan has one.
	Generator Tower
	// HeadRate multiplies the learning rate of the new heads. Zero means 1.
	HeadRate float64
}

// Tower is an encoder with its embeddings.
type Tower struct {
	// Width is that of the states.
	Width int
	// Encode returns the states at the given rows of the input, which may be nil
	// for none, and if pool is set a state for each sequence.
	Encode func(pass *nn.Pass, in nn.Input, rows ml.Tensor, pool bool) (states, pooled ml.Tensor)
	// Tied makes a head, with any weights of its own under p, that gives a logit for each
	// value of a categorical feature from its embedding, or the one logit of a continuous feature.
	Tied func(p nn.Path, feature int) Output
}

// Output turns states into a head's outputs.
type Output func(states ml.Tensor) ml.Tensor

// of returns the outputs in float32.
func (o Output) of(states ml.Tensor) ml.Tensor { return o(states).Float() }

// taskModel is a model with the heads that a plan asks for.
type taskModel struct {
	// terms has one entry, unless the plan is a mix.
	terms []*termModel
	// heads lists the heads of all the terms, for [Job.Heads].
	heads []Head
}

// termModel is what one term of a plan trains: the shared towers, and heads of its own.
type termModel struct {
	Model
	plan pretrain.Plan
	// weight multiplies all its losses.
	weight float64
	// outputs follows plan.Heads, and generatorOutputs follows plan.Generator.Features.
	outputs, generatorOutputs []Output
	// firstHead is where its heads begin in [taskModel.heads]. Those of the generator come first.
	firstHead int
}

func newTaskModel(params Params, model Model, plan pretrain.Plan) *taskModel {
	path := params.Root().Sub("heads").ScaleRate(cmp.Or(model.HeadRate, 1))
	schema := model.Framing.Schema
	m := &taskModel{}
	// The heads' weights are numbered through all the terms, so the first term's start as they do when it is alone.
	var outputs, generatorOutputs int
	for _, planned := range plan.Terms() {
		term := &termModel{
			Model:     model,
			plan:      planned.Plan,
			weight:    planned.Weight,
			firstHead: len(m.heads),
		}
		term.Framing.Inputs = term.plan.Inputs
		term.Framing.Timed = term.plan.Timed
		for _, head := range term.plan.Heads {
			term.outputs = append(term.outputs, model.newOutput(path.Sub(outputs), head))
			outputs++
		}
		if generator := term.plan.Generator; generator != nil {
			for _, feature := range generator.Features {
				output := model.Generator.Tied(path.Sub("generator", generatorOutputs), schema.Index(feature))
				term.generatorOutputs = append(term.generatorOutputs, output)
				generatorOutputs++
			}
		}
		m.terms = append(m.terms, term)
		m.heads = append(m.heads, headsOf(planned)...)
	}
	return m
}

func (m Model) newOutput(path nn.Path, head pretrain.Head) Output {
	width := m.Main.Width
	switch {
	case head.Tied():
		return m.Main.Tied(path, m.Framing.Schema.Index(head.Feature))
	case head.Classes > 0:
		return nn.NewLinear(path, width, head.Classes).Forward
	case head.Outputs > 0:
		return nn.NewLinear(path, width, head.Outputs).Forward
	case head.Kind == pretrain.Contrast:
		return nn.NewLinear(path, width, width).Forward
	default:
		return nn.NewLinear(path, width, 1).Forward
	}
}

// headsOf names a term's losses for reports: the generator's, and then the main model's.
func headsOf(term pretrain.TermPlan) []Head {
	prefix := ""
	if term.Name != "" {
		prefix = term.Name + "/"
	}
	var heads []Head
	if generator := term.Plan.Generator; generator != nil {
		for _, feature := range generator.Features {
			heads = append(heads, Head{Name: prefix + "generator/" + feature, Weight: term.Weight * generator.Weight})
		}
	}
	for _, head := range term.Plan.Heads {
		heads = append(heads, Head{Name: prefix + head.Name, Weight: term.Weight * head.Weight})
	}
	return heads
}

// losses is the objective of Kim et al., section 4.5, for any heads.
func (m *termModel) losses(pass *nn.Pass, p *part) []Loss {
	states, original, losses := m.forward(pass, p)
	for h, head := range m.plan.Heads {
		t := p.targets[h]
		if len(t.at) == 0 {
			continue
		}
		loss := Loss{Head: m.firstHead + len(m.generatorOutputs) + h}
		out := m.outputs[h].of(states[h])
		if head.Kind == pretrain.Custom {
			loss.Value = t.custom.lossOf(pass, out)
		} else {
			each, accuracy := headLoss(pass, head, out, t, original)
			loss.Value = t.weightedSum(pass, each)
			loss.Accuracy = accuracy
		}
		losses = append(losses, loss)
	}
	return losses
}

// forward returns the states that each head reads, with what [termModel.generate] returns.
func (m *termModel) forward(pass *nn.Pass, p *part) (states []ml.Tensor, original ml.Tensor, generator []Loss) {
	in := m.Framing.Frame(pass, p.seqs)
	generator, original = m.generate(pass, &in, p.fills)
	if m.plan.Causal {
		in.Seqs = causalPacking{in.Seqs}
	}

	perPosition := make([]targets, len(p.targets))
	pool := false
	for h, t := range p.targets {
		if m.plan.Heads[h].Level == pretrain.PerPosition {
			perPosition[h] = t
		} else if len(t.at) > 0 {
			pool = true
		}
	}
	states, pooled := m.Main.read(pass, in, perPosition, pool)
	for h, head := range m.plan.Heads {
		if t := p.targets[h]; head.Level == pretrain.PerSequence && len(t.at) > 0 {
			states[h] = pooled.Rows(pass.Ints(t.sequencesRead(head.Kind)))
		}
	}
	return states, original, generator
}

// causalPacking makes all attention over its sequences causal. So one term of a mix can use causally a tower that
// another uses both ways.
type causalPacking struct{ ml.Packing }

func (p causalPacking) SoftmaxAttention(qkv ml.Tensor, heads int, _ bool, d ml.Dropout) ml.Tensor {
	return p.Packing.SoftmaxAttention(qkv, heads, true, d)
}

func (p causalPacking) FavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	return p.CausalFavorAttention(qkv, heads, features)
}

// read runs the tower, if anything is wanted of it. It returns the states at each list's rows, and if pool is set a
// state for each sequence.
func (t Tower) read(pass *nn.Pass, in nn.Input, lists []targets, pool bool) ([]ml.Tensor, ml.Tensor) {
	// Heads often share their rows, which are then computed once.
	var wanted []int64
	starts := make([]int, len(lists))
	for i, list := range lists {
		same := slices.IndexFunc(lists[:i], func(earlier targets) bool { return slices.Equal(earlier.at, list.at) })
		if same >= 0 {
			starts[i] = starts[same]
			continue
		}
		starts[i] = len(wanted)
		wanted = append(wanted, list.at...)
	}

	var rows, all, pooled ml.Tensor
	if len(wanted) > 0 {
		rows = pass.Ints(wanted)
	}
	if rows != nil || pool {
		all, pooled = t.Encode(pass, in, rows, pool)
	}
	states := make([]ml.Tensor, len(lists))
	for i, list := range lists {
		if len(list.at) > 0 {
			states[i] = all.Narrow(0, starts[i], len(list.at))
		}
	}
	return states, pooled
}

// joinForecasts returns the names of a plan's heads that are forecasts, and their weights as one linear layer.
func joinForecasts(plan pretrain.Plan, weights nn.Arrays) (names []string, layer nn.Arrays) {
	var weight, bias []float32
	output := 0
	for _, term := range plan.Terms() {
		for _, head := range term.Plan.Heads {
			if head.Forecast {
				own := nn.Below(weights, fmt.Sprint("heads.", output, "."))
				names = append(names, head.Name)
				weight = append(weight, own["weight"].Data...)
				bias = append(bias, own["bias"].Data...)
			}
			output++
		}
	}
	if names == nil {
		return nil, nil
	}
	return names, nn.LinearArrays(weight, bias)
}

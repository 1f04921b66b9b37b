package train

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/pretrain"
)

// Model is a kind of network as pre-training sees it.
type Model struct {
	Framing nn.Framing
	Main    Tower
	// Generator is needed only if the plan has one.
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
func (o Output) of(states torch.Tensor) torch.Tensor { return torch.Of(o(states.ML())).Float() }

// taskModel is a model with the heads that a plan asks for.
type taskModel struct {
	Model
	device  torch.Device
	plan    pretrain.Plan
	heads   []Output
	fillers []Output
}

func newTaskModel(params Params, model Model, plan pretrain.Plan) *taskModel {
	m := &taskModel{Model: model, device: params.Device, plan: plan}
	p, schema, width := params.Root().Sub("heads").Faster(cmp.Or(model.HeadRate, 1)), model.Framing.Schema, model.Main.Width
	for i, head := range plan.Heads {
		var out Output
		switch {
		case head.Kind == pretrain.Classify && head.Classes == 0:
			out = model.Main.Tied(p.Sub(i), schema.Index(head.Feature))
		case head.Kind == pretrain.Classify:
			out = nn.NewLinear(p.Sub(i), width, head.Classes).Forward
		case head.Kind == pretrain.Contrast:
			out = nn.NewLinear(p.Sub(i), width, width).Forward
		default:
			out = nn.NewLinear(p.Sub(i), width, 1).Forward
		}
		m.heads = append(m.heads, out)
	}
	if plan.Generator != nil {
		for i, name := range plan.Generator.Features {
			m.fillers = append(m.fillers, model.Generator.Tied(p.Sub("generator", i), schema.Index(name)))
		}
	}
	return m
}

// loss is the objective of Kim et al., section 4.5, for any heads.
func (m *taskModel) loss(pass *nn.Pass, p *part) torch.Tensor {
	d, in := m.device, m.Framing.Frame(pass, p.seqs)
	loss, replaced := m.generate(pass, &in, p.fills)

	perPosition, pool := make([]targets, len(p.targets)), false
	for h, t := range p.targets {
		if m.plan.Heads[h].Level == pretrain.PerPosition {
			perPosition[h] = t
		} else if len(t.at) > 0 {
			pool = true
		}
	}
	states, pooled := m.Main.read(pass, in, perPosition, pool)
	for h, head := range m.plan.Heads {
		t := p.targets[h]
		if len(t.at) == 0 {
			continue
		}
		if head.Level == pretrain.PerSequence {
			states[h] = pooled.Rows(d.Ints(t.at))
		}
		var each torch.Tensor
		switch out := m.heads[h].of(states[h]); head.Kind {
		case pretrain.Classify:
			each = out.CrossEntropy(d.Ints(t.ids))
		case pretrain.Regress:
			each = out.Reshape(-1).Sub(d.Floats(t.values)).Square()
		case pretrain.Binary:
			each = out.Reshape(-1).BinaryCrossEntropy(d.Floats(t.values))
		case pretrain.Originality:
			each = out.Reshape(-1).BinaryCrossEntropy(replaced.Rows(d.Ints(t.at)).Equal(d.Zeros(1)).Float())
		case pretrain.Contrast:
			each = contrast(out, t.ids, cmp.Or(head.Temperature, 0.1))
		}
		loss = loss.Add(each.Mul(d.Floats(t.weights)).Sum())
	}
	return loss
}

// generate trains the generator on the masked values and puts its samples in their
// place. It returns its loss, and for each row how many features now differ from the truth.
func (m *taskModel) generate(pass *nn.Pass, in *nn.Input, fills []targets) (loss, replaced torch.Tensor) {
	d := m.device
	loss, replaced = d.Zeros(1), d.Zeros(in.Seqs.Rows())
	states, _ := m.Generator.read(pass, *in, fills, false)
	for f, t := range fills {
		if len(t.at) == 0 {
			continue
		}
		feature := m.Framing.Schema.Index(m.plan.Generator.Features[f])
		logits, rows := m.fillers[f].of(states[f]), d.Ints(t.at)
		var each, sample, differs torch.Tensor
		if m.Framing.Schema.Features[feature].Kind == pretrain.Categorical {
			truth := d.Ints(t.ids)
			each, sample = logits.CrossEntropy(truth), m.sample(logits.Detach(), t.draws)
			differs = sample.Equal(truth).Float().Scale(-1).Shift(1)
		} else {
			value := logits.Sigmoid()
			miss := value.Reshape(-1).Sub(d.Floats(t.values))
			each, sample = miss.Square(), torch.Cat(1, value.Detach(), d.Zeros(len(t.at), 1))
			differs = miss.Detach().Abs().Above(m.plan.Generator.Tolerance).Float()
		}
		loss = loss.Add(each.Mul(d.Floats(t.weights)).Sum())
		in.Features[feature] = torch.Of(in.Features[feature]).SetRows(rows, sample).ML()
		replaced = replaced.AddRows(rows, differs)
	}
	return loss, replaced
}

// sample draws from each row's softmax, and never draws a special token. It takes the first
// value at which the running sum of the probabilities passes the row's random number.
func (m *taskModel) sample(logits torch.Tensor, draws []float32) torch.Tensor {
	return torch.Scoped(func() torch.Tensor {
		values := logits.Size(1)
		if special := m.Framing.Schema.Special; len(special) > 0 {
			barred := make([]bool, values)
			for _, id := range special {
				barred[id] = true
			}
			logits = logits.Fill(m.device.Bools(barred), -1e30)
		}
		running := logits.Softmax().CumulativeSum()
		total := running.Narrow(1, values-1, 1) // which rounding may leave short of 1
		return running.Sub(total.Mul(m.device.Floats(draws, len(draws), 1))).Above(0).Float().ArgMax()
	})
}

// read runs the tower, if anything is wanted of it, and returns the states at each list's rows.
func (t Tower) read(pass *nn.Pass, in nn.Input, lists []targets, pool bool) (states []torch.Tensor, pooled torch.Tensor) {
	// Heads often share their rows, which are then computed once.
	var wanted []int64
	starts := make([]int, len(lists))
	for i, list := range lists {
		if same := slices.IndexFunc(lists[:i], func(l targets) bool { return slices.Equal(l.at, list.at) }); same >= 0 {
			starts[i] = starts[same]
		} else {
			starts[i], wanted = len(wanted), append(wanted, list.at...)
		}
	}
	states = make([]torch.Tensor, len(lists))
	var rows, all, perSequence ml.Tensor
	if len(wanted) > 0 {
		rows = pass.Ints(wanted)
	}
	if rows != nil || pool {
		all, perSequence = t.Encode(pass, in, rows, pool)
	}
	for i, list := range lists {
		if len(list.at) > 0 {
			states[i] = torch.Of(all).Narrow(0, starts[i], len(list.at))
		}
	}
	return states, torch.Of(perSequence)
}

// contrast is the supervised contrastive loss of Khosla et al.: for each vector, the mean
// over the rest of its group of −log softmax of the cosine similarities. One alone in its group has none.
func contrast(vectors torch.Tensor, groups []int64, temperature float64) torch.Tensor {
	d, n := vectors.Device(), len(groups)
	sizes := map[int64]int{}
	for _, group := range groups {
		sizes[group]++
	}
	self, positives := make([]bool, n*n), make([]float32, n*n)
	for at := range self {
		i, j := at/n, at%n
		if self[at] = i == j; i != j && groups[i] == groups[j] {
			positives[at] = -1 / float32(sizes[groups[i]]-1)
		}
	}
	unit := vectors.Div(vectors.Norm().AtLeast(1e-8))
	similarity := unit.Linear(unit, torch.Tensor{}).Float().Scale(1/temperature).Fill(d.Bools(self, n, n), -1e9)
	return similarity.LogSoftmax().Mul(d.Floats(positives, n, n)).SumOver(1)
}

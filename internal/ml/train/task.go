package train

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// part is some of a task's sequences, with the targets that fall in them.
type part struct {
	seqs    pretrain.Sequences
	targets []targets
	// fills has the generator's targets for each of its features.
	fills []targets
}

// targets holds rows of the framed input, or sequence numbers, and what to predict
// there. Each weight is already divided by the whole task's count, so that parts add up.
type targets struct {
	at, ids         []int64
	values, weights []float32
	// draws has a random number from 0 up to 1 for each of a generator's targets. They are drawn for the
	// whole task, so the samples are the same however a batch is cut, and on every device.
	draws []float32
	// custom stands in for the ids, values and weights of a custom head.
	custom customShare
}

func (t *targets) add(at int64, ids []int32, values []float32, weight float64) {
	t.at = append(t.at, at)
	for _, id := range ids {
		t.ids = append(t.ids, int64(id))
	}
	t.values = append(t.values, values...)
	t.weights = append(t.weights, float32(weight))
}

// sequencesRead lists the sequences whose states a head of this kind reads.
func (t targets) sequencesRead(kind pretrain.HeadKind) []int64 {
	if kind == pretrain.Rank {
		return slices.Concat(t.at, t.ids)
	}
	return t.at
}

// weightedSum adds up a column with the loss of each target.
func (t targets) weightedSum(b ml.Backend, each ml.Tensor) ml.Tensor {
	return each.Mul(Column(b, t.weights)).Sum()
}

// Column returns a matrix with a row for each value.
func Column(b ml.Backend, values []float32) ml.Tensor { return b.Floats(values, len(values), 1) }

// entriesOf returns those of target i, from a list that has equally many for each of n targets.
func entriesOf[T any](list []T, i, n int) []T {
	width := len(list) / n
	return list[i*width : (i+1)*width]
}

// work cuts a rank's share of a checked task into parts of at most partSize positions.
// The seed is for the generator's samples.
func (m *taskModel) work(ctx context.Context, task pretrain.Task, rank Rank, partSize int, sampleSeed uint64) Work {
	work := Work{NoTargets: true}
	for i, termTask := range task.Terms() {
		term := m.terms[i]
		cut := term.cut(termTask, rank, partSize)
		targets := cut.addTargets(ctx, termTask) + cut.addFills(termTask.Fill, sampleSeed)
		if targets > 0 {
			work.NoTargets = false
		}
		work.custom = append(work.custom, cut.custom...)
		for _, p := range cut.parts {
			if p.needsRehearsal(rank) {
				run := func(pass *nn.Pass) { term.rehearse(pass, p) }
				work.rehearsals = append(work.rehearsals, rehearsal{part: len(work.Parts), run: run})
			}
			work.Parts = append(work.Parts, func(pass *nn.Pass) []Loss { return term.losses(pass, p) })
			work.Tokens += p.seqs.Positions()
		}
	}
	return work
}

// cutTask is one term's task, cut into parts.
type cutTask struct {
	model *termModel
	// parts are this rank's.
	parts []*part
	// places says where each of the task's sequences has gone.
	places []place
	// sequenceAt has the sequence of each of the task's positions.
	sequenceAt []int32
	// custom has the losses of the custom heads that have targets on any rank.
	custom []*customLoss
}

// place is a sequence's part and its number there. Adding offset to one of its positions gives that in the part.
type place struct {
	part          *part
	index, offset int
}

func (m *termModel) newPart() *part {
	return &part{
		targets: make([]targets, len(m.outputs)),
		fills:   make([]targets, len(m.generatorOutputs)),
	}
}

// cut deals the task's sequences among the ranks, and this rank's among parts. The parts have no targets yet.
func (m *termModel) cut(task pretrain.Task, rank Rank, partSize int) *cutTask {
	if slices.ContainsFunc(m.plan.Heads, func(h pretrain.Head) bool { return h.Kind == pretrain.Contrast }) {
		partSize = math.MaxInt // every sequence is a negative for every other
	}
	groups := linkedSequences(m.plan, task)
	rows := make([]int, len(groups))
	for g, group := range groups {
		for _, i := range group {
			start, end := task.Span(i)
			rows[g] += end - start + m.Framing.Extra()
		}
	}
	mine := rank.Share(len(groups), func(g int) int { return rows[g] })

	// The sequences of other ranks stay in a part that is never run.
	cut := &cutTask{model: m, places: slices.Repeat([]place{{part: m.newPart()}}, task.Len())}
	for _, chunk := range ml.Chunks(len(mine), partSize, func(i int) int { return rows[mine[i]] }) {
		var sequences []int
		for _, g := range mine[chunk[0]:chunk[1]] {
			sequences = append(sequences, groups[g]...)
		}
		slices.Sort(sequences)
		p := m.newPart()
		for _, i := range sequences {
			start, end := task.Span(i)
			cut.places[i] = place{part: p, index: p.seqs.Len(), offset: p.seqs.Positions() - start}
			p.seqs.Append(task.Sequences, start, end)
		}
		cut.parts = append(cut.parts, p)
	}

	cut.sequenceAt = make([]int32, task.Positions())
	for i := range task.Len() {
		start, end := task.Span(i)
		for at := start; at < end; at++ {
			cut.sequenceAt[at] = int32(i)
		}
	}
	return cut
}

// locate returns the part that holds a position or a sequence of the task, and its row or its number there.
func (c *cutTask) locate(at int32, level pretrain.Level) (*part, int64) {
	if level == pretrain.PerSequence {
		return c.places[at].part, int64(c.places[at].index)
	}
	place := c.places[c.sequenceAt[at]]
	return place.part, c.model.Framing.Row(place.index, place.offset+int(at))
}

// addTargets gives each of the heads' targets to its part, and returns how many there are on all the ranks.
func (c *cutTask) addTargets(ctx context.Context, task pretrain.Task) (count int) {
	for h, head := range c.model.plan.Heads {
		t := task.Targets[h]
		count += len(t.At)
		if head.Kind == pretrain.Custom && len(t.At) > 0 {
			c.addCustom(ctx, h, t)
			continue
		}
		for i, at := range t.At {
			weight := c.model.weight * head.Weight / t.Count
			if len(t.Weights) > 0 {
				weight *= float64(t.Weights[i])
			}
			ids := entriesOf(t.IDs, i, len(t.At))
			if head.Kind == pretrain.Rank {
				lower := c.places[t.IDs[i]]
				ids = []int32{int32(lower.index)}
			}
			p, row := c.locate(at, head.Level)
			p.targets[h].add(row, ids, entriesOf(t.Values, i, len(t.At)), weight)
		}
	}
	return count
}

// addFills does the same for the generator's targets. The fill is nil if there is no generator.
func (c *cutTask) addFills(fill *pretrain.Fill, sampleSeed uint64) (count int) {
	if fill == nil {
		return 0
	}
	weight := c.model.weight * c.model.plan.Generator.Weight / fill.Count
	for f, truth := range fill.Truth {
		rng := seed.Rand(sampleSeed, f)
		for i, at := range fill.At {
			if truth.States[i] != pretrain.Present {
				continue
			}
			p, row := c.locate(at, pretrain.PerPosition)
			t := &p.fills[f]
			t.add(row, entriesOf(truth.IDs, i, len(fill.At)), entriesOf(truth.Values, i, len(fill.At)), weight)
			t.draws = append(t.draws, rng.Float32())
			count++
		}
	}
	return count
}

package train

import (
	"math"
	"slices"
	"sort"

	"github.com/edscore-go/edscore/internal/nn"
	"github.com/edscore-go/edscore/internal/torch"
	"github.com/edscore-go/edscore/pretrain"
)

// part is a run of a task's sequences, with the targets that fall in it.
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
}

func (t *targets) add(at int64, ids []int32, values []float32, i int, weight float64) {
	t.at, t.weights = append(t.at, at), append(t.weights, float32(weight))
	if len(ids) > 0 {
		t.ids = append(t.ids, int64(ids[i]))
	}
	if len(values) > 0 {
		t.values = append(t.values, values[i])
	}
}

// work cuts a checked task into parts of at most so many positions.
func (m *taskModel) work(task pretrain.Task, tokens int) Work {
	if slices.ContainsFunc(m.plan.Heads, func(h pretrain.Head) bool { return h.Kind == pretrain.Contrast }) {
		tokens = math.MaxInt // every sequence is a negative for every other
	}
	chunks := Chunks(task.Len(), tokens, func(i int) int { return int(task.Offsets[i+1]-task.Offsets[i]) + m.Framing.Extra() })
	work, parts, chunkOf := Work{Tokens: task.Positions()}, make([]*part, len(chunks)), make([]int, task.Len())
	for c, chunk := range chunks {
		p := &part{targets: make([]targets, len(m.plan.Heads)), fills: make([]targets, len(m.fillers))}
		for i := chunk[0]; i < chunk[1]; i++ {
			start, end := task.Span(i)
			p.seqs.Append(task.Sequences, start, end)
			chunkOf[i] = c
		}
		parts[c] = p
		work.Parts = append(work.Parts, func(pass *nn.Pass) torch.Tensor { return m.loss(pass, p) })
	}
	locate := func(at int32, level pretrain.Level) (*part, int64) {
		if level == pretrain.PerSequence {
			return parts[chunkOf[at]], int64(int(at) - chunks[chunkOf[at]][0])
		}
		sequence := sort.Search(task.Len(), func(i int) bool { return task.Offsets[i+1] > at })
		first := chunks[chunkOf[sequence]][0]
		return parts[chunkOf[sequence]], m.Framing.Row(sequence-first, int(at-task.Offsets[first]))
	}

	for h, head := range m.plan.Heads {
		t := task.Targets[h]
		for i, at := range t.At {
			weight := head.Weight / t.Count
			if len(t.Weights) > 0 {
				weight *= float64(t.Weights[i])
			}
			p, row := locate(at, head.Level)
			p.targets[h].add(row, t.IDs, t.Values, i, weight)
		}
	}
	for f := range m.fillers {
		truth := task.Fill.Truth[f]
		for i, at := range task.Fill.At {
			if truth.States[i] == pretrain.Present {
				p, row := locate(at, pretrain.PerPosition)
				p.fills[f].add(row, truth.IDs, truth.Values, i, m.plan.Generator.Weight/task.Fill.Count)
			}
		}
	}
	return work
}

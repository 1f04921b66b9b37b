package train

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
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
	// draws has a random number from 0 up to 1 for each of a generator's targets. They are drawn for the
	// whole task, so the samples are the same however a batch is cut, and on every device.
	draws []float32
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

// share returns a rank's sequences. Those of a contrasted group stay together.
func (m *taskModel) share(task pretrain.Task, rank Rank, length func(int) int) (mine []int) {
	// A sequence's leader is the first of its group.
	leaders, loads := make([]int, task.Len()), make([]int, task.Len())
	for i := range leaders {
		leaders[i] = i
	}
	if h := m.contrasted(); h >= 0 {
		t, first := task.Targets[h], map[int32]int{}
		for i, sequence := range t.At {
			if _, ok := first[t.IDs[i]]; !ok {
				first[t.IDs[i]] = int(sequence)
			}
			leaders[sequence] = first[t.IDs[i]]
		}
	}
	for i, leader := range leaders {
		loads[leader] += length(i)
	}
	led := rank.Share(len(loads), func(i int) int { return loads[i] })
	for i, leader := range leaders {
		if _, ok := slices.BinarySearch(led, leader); ok {
			mine = append(mine, i)
		}
	}
	return mine
}

func (m *taskModel) contrasted() int {
	return slices.IndexFunc(m.plan.Heads, func(h pretrain.Head) bool { return h.Kind == pretrain.Contrast })
}

// work cuts a rank's share of a checked task into parts of at most so many positions. The seed is for the generator's samples.
func (m *taskModel) work(task pretrain.Task, rank Rank, tokens int, from uint64) (work Work) {
	if m.contrasted() >= 0 {
		tokens = math.MaxInt // every sequence is a negative for every other
	}
	length := func(i int) int { return int(task.Offsets[i+1]-task.Offsets[i]) + m.Framing.Extra() }
	mine := m.share(task, rank, length)
	work.NoTargets = true
	// Another rank's sequence is in a part that is never run.
	type place struct {
		*part
		index, offset int
	}
	newPart := func() *part {
		return &part{targets: make([]targets, len(m.plan.Heads)), fills: make([]targets, len(m.fillers))}
	}
	places := slices.Repeat([]place{{part: newPart()}}, task.Len())
	for _, chunk := range ml.Chunks(len(mine), tokens, func(i int) int { return length(mine[i]) }) {
		p := newPart()
		for _, i := range mine[chunk[0]:chunk[1]] {
			start, end := task.Span(i)
			places[i] = place{p, p.seqs.Len(), p.seqs.Positions() - start}
			p.seqs.Append(task.Sequences, start, end)
		}
		work.Parts = append(work.Parts, func(pass *nn.Pass) torch.Tensor { return m.loss(pass, p) })
		work.Tokens += p.seqs.Positions()
	}
	sequenceAt := make([]int32, 0, task.Positions())
	for i := range task.Len() {
		for range task.Offsets[i+1] - task.Offsets[i] {
			sequenceAt = append(sequenceAt, int32(i))
		}
	}
	locate := func(at int32, level pretrain.Level) (*part, int64) {
		if level == pretrain.PerSequence {
			return places[at].part, int64(places[at].index)
		}
		p := places[sequenceAt[at]]
		return p.part, m.Framing.Row(p.index, p.offset+int(at))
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
			work.NoTargets = false
		}
	}
	for f := range m.fillers {
		truth, rng := task.Fill.Truth[f], seed.Rand(from, f)
		for i, at := range task.Fill.At {
			if truth.States[i] != pretrain.Present {
				continue
			}
			p, row := locate(at, pretrain.PerPosition)
			t := &p.fills[f]
			t.add(row, truth.IDs, truth.Values, i, m.plan.Generator.Weight/task.Fill.Count)
			t.draws = append(t.draws, rng.Float32())
			work.NoTargets = false
		}
	}
	return work
}

package sciedbert

import (
	"cmp"
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
)

// scoringTokens is the most positions in a batch of scoring on a CPU, and so bounds the wait after a cancellation.
const scoringTokens = 1024

// sequence is an answer as a network reads it: [CLS] answer [SEP], or with
// context [CLS] question reference [SEP] answer [SEP].
type sequence struct {
	item *item
	ids  []int32
	// second is where the second segment starts. It is zero without context.
	second int
	// The answer has so many pieces, of which the first are read.
	pieces, read int
}

// encode cuts the context to half of the input, and the answer to the rest.
func (m *model) encode(it *item, a Answer) sequence {
	special, answer := m.tokenizer.Special(), m.tokenizer.Encode(a.Text)
	s := sequence{item: it, ids: []int32{special.CLS}, pieces: len(answer)}
	if it.Context {
		room := m.MaxLength/2 - 2
		reference, question := m.tokenizer.Encode(cmp.Or(a.Reference, it.Reference)), m.tokenizer.Encode(cmp.Or(a.Question, it.Question))
		reference = reference[:min(len(reference), room)]
		question = question[max(0, len(question)-min(m.QuestionLength, room-len(reference))):]
		s.ids = slices.Concat(s.ids, question, reference, []int32{special.SEP})
		s.second = len(s.ids)
	}
	s.read = min(len(answer), m.MaxLength-len(s.ids)-1)
	s.ids = slices.Concat(s.ids, answer[:s.read], []int32{special.SEP})
	return s
}

// network is an encoder with its heads.
type network struct {
	device  torch.Device
	config  nn.BERTConfig
	bert    nn.BERT
	pooler  *nn.Linear
	outputs int
	weight  torch.Tensor
	bias    torch.Tensor
	// partSize is the most positions that it scores at once.
	partSize int
}

// networkStart says where a network's weights come from.
type networkStart struct {
	bert, pooler, heads nn.Path
	// wordRate multiplies the learning rate of the word embeddings, and bias starts fresh heads.
	wordRate float64
	bias     nn.Init
}

// startAt names a network's parts.
func startAt(root nn.Path) networkStart {
	return networkStart{bert: root.Sub("bert"), pooler: root.Sub("pooler"), heads: root.Sub("classifier"), bias: nn.Constant(0)}
}

func (m *model) newNetwork(d torch.Device, encoder int, from networkStart) network {
	c, outputs := m.BERT, m.Outputs[encoder]
	n := network{
		device: d, config: c, outputs: outputs, partSize: d.PartSize(scoringTokens), bert: nn.NewBERT(from.bert, c, from.wordRate),
		weight: from.heads.Weight("weight", nn.Normal(0.02), outputs, c.Hidden), bias: from.heads.Weight("bias", from.bias, outputs),
	}
	if m.Pooling == poolCLS {
		n.pooler = new(nn.NewLinear(from.pooler, c.Hidden, c.Hidden))
	}
	return n
}

// forward returns the logits of every head for each sequence.
func (n network) forward(pass *nn.Pass, batch []sequence) torch.Tensor {
	var ids, segments, rows []int64
	seqs, pooled := []int64{0}, []int64{0}
	for _, s := range batch {
		for at, id := range s.ids {
			if n.pooler != nil && at == 0 || n.pooler == nil && at >= s.second {
				rows = append(rows, int64(len(ids)))
			}
			segment := 0
			if s.second > 0 && at >= s.second {
				segment = min(1, n.config.Segments-1)
			}
			ids, segments = append(ids, int64(id)), append(segments, int64(segment))
		}
		seqs, pooled = append(seqs, int64(len(ids))), append(pooled, int64(len(rows)))
	}
	d := n.device
	var wanted torch.Tensor
	if len(rows) < len(ids) {
		wanted = d.Ints(rows)
	}
	x := n.bert.Forward(pass, d.Ints(ids), d.Ints(segments), d.Pack(seqs...), wanted)
	if n.pooler == nil {
		x = d.Pack(pooled...).Mean(x)
	} else {
		x = n.pooler.Forward(x).Tanh()
	}
	return pass.Dropout(x, n.config.Dropout).Linear(n.weight, n.bias).Float()
}

// runner calls f where tensors may be made, without gradients.
type runner func(ctx context.Context, f func() error) error

// onThisThread is the runner of a training session.
func onThisThread(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return torch.Do(func() (err error) {
		torch.WithGrad(false, func() { err = f() })
		return err
	})
}

// logits returns those of each sequence's own item, a batch at a time.
func (n network) logits(ctx context.Context, do runner, sequences []sequence) ([][]float64, error) {
	logits := make([][]float64, len(sequences))
	length := func(i int) int { return len(sequences[i].ids) }
	err := train.InParts(len(sequences), n.partSize, length, func(start, end int) error {
		batch := sequences[start:end]
		var all []float32
		if err := do(ctx, func() error { all = n.forward(&nn.Pass{}, batch).Values(); return nil }); err != nil {
			return err
		}
		for i, s := range batch {
			for _, x := range all[i*n.outputs+s.item.Offset:][:len(s.item.Levels)] {
				logits[start+i] = append(logits[start+i], float64(x))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return logits, nil
}

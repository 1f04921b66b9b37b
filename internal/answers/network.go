package answers

import (
	"context"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// The ways to pool an answer's states.
const (
	PoolMean = "mean"
	PoolCLS  = "cls"
)

// TokensPerGiB is what parts of scoring are sized by. On libtorch's CPU it is the most positions in one.
const TokensPerGiB = 1024

// Network is an encoder with its heads.
type Network struct {
	config nn.BERTConfig
	bert   nn.BERT
	// pooler is nil if the answer's states are averaged instead.
	pooler ml.Linear
	heads  ml.Linear
	// answerSegment is that of an answer which follows its context.
	answerSegment int
	// Outputs is the number of logits of all the heads.
	Outputs int
}

// Start says where a network's weights come from.
type Start struct {
	BERT, Pooler, Heads nn.Path
	// WordRate multiplies the learning rate of the word embeddings, and Bias starts fresh heads.
	WordRate float64
	Bias     nn.Init
}

// StartAt names a network's parts. Only the encoder's layers take the root's precision.
func StartAt(root nn.Path) Start {
	return Start{
		BERT:   root.Sub("bert"),
		Pooler: root.Sub("pooler").In(ml.FP32),
		Heads:  root.Sub("classifier").In(ml.FP32),
		Bias:   nn.Constant(0),
	}
}

// NewNetwork makes one of the model's encoders.
func (m *Model) NewNetwork(encoder int, from Start) Network {
	n := Network{config: m.BERT, Outputs: m.Outputs[encoder]}
	n.answerSegment = min(m.Tokenizer.Pair().Segment, m.BERT.Segments-1)
	n.bert = nn.NewBERT(from.BERT, m.BERT, from.WordRate)
	n.heads = nn.NewLinearWithBias(from.Heads, m.BERT.Hidden, n.Outputs, nn.Normal(0.02), from.Bias)
	if m.Pooling == PoolCLS {
		n.pooler = nn.NewLinear(from.Pooler, m.BERT.Hidden, m.BERT.Hidden)
	}
	return n
}

// Forward returns the logits of every head for each sequence.
func (n Network) Forward(pass *nn.Pass, batch []Sequence) ml.Tensor {
	positions := 0
	for _, s := range batch {
		positions += len(s.IDs)
	}
	ids, segments := make([]int64, 0, positions), make([]int64, 0, positions)
	// pooledRows lists the rows that pooling reads: [CLS], or the answer's own.
	pooledRows := make([]int64, 0, positions)
	offsets, pooledOffsets := []int64{0}, []int64{0}
	for _, s := range batch {
		for at, id := range s.IDs {
			if n.pooler != nil && at == 0 || n.pooler == nil && at >= s.Second {
				pooledRows = append(pooledRows, int64(len(ids)))
			}
			segment := 0
			if s.Second > 0 && at >= s.Second {
				segment = n.answerSegment
			}
			ids = append(ids, int64(id))
			segments = append(segments, int64(segment))
		}
		offsets = append(offsets, int64(len(ids)))
		pooledOffsets = append(pooledOffsets, int64(len(pooledRows)))
	}
	var wanted ml.Tensor
	if len(pooledRows) < len(ids) {
		wanted = pass.Ints(pooledRows)
	}
	x := n.bert.Forward(pass, pass.Ints(ids), pass.Ints(segments), pass.Pack(offsets), wanted)
	if n.pooler == nil {
		x = pass.Pack(pooledOffsets).Mean(x)
	} else {
		x = n.pooler.Forward(x).Tanh()
	}
	return n.heads.Forward(pass.Dropout(x, n.config.Dropout)).Float()
}

// Logits returns those of each sequence's own item. It takes at most partSize positions at a time.
func (n Network) Logits(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence) ([][]float64, error) {
	logits := make([][]float64, len(sequences))
	length := func(i int) int { return len(sequences[i].IDs) }
	err := ml.InParts(ctx, r, len(sequences), partSize, length, func(b ml.Backend, start, end int) {
		all := n.Forward(nn.Predicting(b), sequences[start:end]).Values()
		for i, s := range sequences[start:end] {
			own := make([]float64, len(s.Item.Levels))
			for level := range own {
				own[level] = float64(all[i*n.Outputs+s.Item.Offset+level])
			}
			logits[start+i] = own
		}
	})
	if err != nil {
		return nil, err
	}
	return logits, nil
}

// Fill sets the logits of the readings that belong to the encoder that n is.
func (n Network) Fill(ctx context.Context, r ml.Runner, partSize, encoder int, readings []Reading) error {
	var own []*Reading
	var sequences []Sequence
	for i, reading := range readings {
		if reading.Item != nil && reading.Item.Encoder == encoder {
			own = append(own, &readings[i])
			sequences = append(sequences, reading.Sequence)
		}
	}
	logits, err := n.Logits(ctx, r, partSize, sequences)
	for i := range logits {
		own[i].Logits = logits[i]
	}
	return err
}

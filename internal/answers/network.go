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

// The names of the heads' weights.
const (
	HeadWeights = "classifier.weight"
	HeadBiases  = "classifier.bias"
)

// TokensPerGiB is what parts of scoring are sized by. On libtorch's CPU it is the most positions in one.
const TokensPerGiB = 1024

// Network is an encoder with its heads.
type Network struct {
	config nn.BERTConfig
	bert   nn.BERT
	// pooler is nil if the answer's states are averaged instead.
	pooler     ml.Linear
	activation string
	heads      ml.Linear
	// secondSegment is that of the second text of a pair.
	secondSegment int
	// Outputs is the number of logits of all the heads.
	Outputs int
}

// Sources says where a network's weights come from.
type Sources struct {
	BERT, Pooler, Heads nn.Path
	// WordRate multiplies the learning rate of the word embeddings, and Bias starts fresh heads.
	WordRate float64
	Bias     nn.Init
}

// SourcesUnder names a network's parts. Only the encoder's layers take the root's precision.
func SourcesUnder(root nn.Path) Sources {
	return Sources{
		BERT:   root.Sub("bert"),
		Pooler: root.Sub("pooler").In(ml.FP32),
		Heads:  root.Sub("classifier").In(ml.FP32),
		Bias:   nn.Constant(0),
	}
}

// NewNetwork makes one of the model's encoders.
func (m *Model) NewNetwork(encoder int, from Sources) Network {
	n := Network{config: m.BERT, activation: m.Entailment, Outputs: m.Outputs[encoder]}
	n.secondSegment = min(m.Tokenizer.Pair().Segment, m.BERT.Segments-1)
	n.bert = nn.NewBERT(from.BERT, m.BERT, from.WordRate)
	n.heads = nn.NewLinearWithBias(from.Heads, m.BERT.Hidden, n.Outputs, nn.Normal(0.02), from.Bias)
	if m.Pooling == PoolCLS {
		n.pooler = nn.NewLinear(from.Pooler, m.BERT.Hidden, m.BERT.Hidden)
	}
	return n
}

// Forward returns the logits of every head for each sequence.
func (n Network) Forward(pass *nn.Pass, batch []Sequence) ml.Tensor {
	return n.heads.Forward(pass.Dropout(n.pooled(pass, batch), n.config.Dropout)).Float()
}

// pooled returns what the heads read: a vector for each sequence.
func (n Network) pooled(pass *nn.Pass, batch []Sequence) ml.Tensor {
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
				segment = n.secondSegment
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
		return pass.Pack(pooledOffsets).Mean(x)
	}
	return nn.Pool(n.pooler, n.activation, x)
}

// Logits returns those of each sequence's own item. It takes at most partSize positions at a time.
func (n Network) Logits(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence) ([][]float64, error) {
	return inParts(ctx, r, partSize, sequences, n.Forward, func(s Sequence, all []float32) []float32 {
		return all[s.Item.Offset:][:len(s.Item.Levels)]
	})
}

// Embeddings returns what the heads read of each sequence.
func (n Network) Embeddings(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence) ([][]float64, error) {
	return inParts(ctx, r, partSize, sequences, n.pooled, func(_ Sequence, all []float32) []float32 { return all })
}

// inParts returns what keep takes of each sequence's row of forward.
func inParts(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence,
	forward func(*nn.Pass, []Sequence) ml.Tensor, keep func(Sequence, []float32) []float32,
) ([][]float64, error) {
	rows := make([][]float64, len(sequences))
	passes, users := sharePasses(sequences)
	length := func(i int) int { return len(passes[i].IDs) }
	err := ml.InParts(ctx, r, len(passes), partSize, length, func(b ml.Backend, start, end int) {
		all := forward(nn.Predicting(b), passes[start:end]).Float().Values()
		width := len(all) / (end - start)
		for i := range end - start {
			for _, user := range users[start+i] {
				kept := keep(sequences[user], all[i*width:(i+1)*width])
				rows[user] = make([]float64, len(kept))
				for j, x := range kept {
					rows[user][j] = float64(x)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Fill sets the logits of some readings. An answer with several references gets those of the one by which it earns most.
func (n Network) Fill(ctx context.Context, r ml.Runner, partSize int, readings []*Encoded) error {
	var sequences []Sequence
	for _, reading := range readings {
		sequences = append(sequences, reading.candidates...)
	}
	logits, err := n.Logits(ctx, r, partSize, sequences)
	if err != nil {
		return err
	}
	for _, reading := range readings {
		most := 0.0
		for i, candidate := range reading.candidates {
			if credit := candidate.Item.ExpectedCredit(Softmax(logits[i])); i == 0 || credit > most {
				most, reading.Sequence, reading.Logits = credit, candidate, logits[i]
			}
		}
		logits = logits[len(reading.candidates):]
	}
	return nil
}

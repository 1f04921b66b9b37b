package answers

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// The names of the heads' weights.
const (
	HeadWeights = "classifier.weight"
	HeadBiases  = "classifier.bias"
)

// TokensPerGiB is about how many positions have activations that take 1 GiB when scoring.
// Larger batches than the device has room for are cut into parts.
const TokensPerGiB = 1024

// Network is an encoder with its heads.
type Network struct {
	config nn.BERTConfig
	bert   nn.BERT
	// pooler is nil if the answer's states are averaged instead.
	pooler     ml.Linear
	activation string
	heads      ml.Linear
	// secondSegment is the segment id of the second text of a pair.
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

// SourcesUnder places a network's parts under a root. Only the encoder's layers take the root's precision.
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
	if n.Outputs == 0 { // It is frozen, and only ideas read it.
		return n
	}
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
	in := n.pack(batch)
	var wanted ml.Tensor // Nil stands for every row.
	if len(in.pooledRows) < len(in.ids) {
		wanted = pass.Ints(in.pooledRows)
	}
	x := n.bert.Forward(pass, pass.Ints(in.ids), pass.Ints(in.segments), pass.Pack(in.offsets), wanted)
	if n.pooler == nil {
		return pass.Pack(in.pooledOffsets).Mean(x)
	}
	return nn.Pool(n.pooler, n.activation, x)
}

// states returns a vector for each position of some sequences. It adds the direction of the last state, which leans
// to the whole sequence's topic, to that of an earlier one, which keeps to the word.
func (n Network) states(pass *nn.Pass, batch []Sequence) ml.Tensor {
	in := n.pack(batch)
	middle, last := n.bert.TwoDepths(pass, pass.Ints(in.ids), pass.Pack(in.offsets))
	one := pass.Full(1, 1, 1)
	return middle.Float().ScaleNorm(one).Add(last.Float().ScaleNorm(one)).Float()
}

// packed is a batch of sequences laid end to end, with no padding.
type packed struct {
	ids, segments []int64
	// offsets has the start of each sequence in ids, and then the end of the last.
	offsets []int64
	// pooledRows lists the rows that pooling reads, and pooledOffsets has the start of each sequence's among those.
	pooledRows, pooledOffsets []int64
}

func (n Network) pack(batch []Sequence) packed {
	positions := 0
	for _, s := range batch {
		positions += len(s.IDs)
	}
	in := packed{
		ids:           make([]int64, 0, positions),
		segments:      make([]int64, 0, positions),
		offsets:       []int64{0},
		pooledRows:    make([]int64, 0, positions),
		pooledOffsets: []int64{0},
	}
	for _, s := range batch {
		for at, id := range s.IDs {
			if n.pools(s, at) {
				in.pooledRows = append(in.pooledRows, int64(len(in.ids)))
			}
			segment := 0
			if s.Second > 0 && at >= s.Second {
				segment = n.secondSegment
			}
			in.ids = append(in.ids, int64(id))
			in.segments = append(in.segments, int64(segment))
		}
		in.offsets = append(in.offsets, int64(len(in.ids)))
		in.pooledOffsets = append(in.pooledOffsets, int64(len(in.pooledRows)))
	}
	return in
}

// pools reports whether pooling reads a position. The pooler reads [CLS], and the mean reads the answer's segment.
func (n Network) pools(s Sequence, at int) bool {
	if n.pooler != nil {
		return at == 0
	}
	return at >= s.Second
}

// Logits returns, for each sequence, the logits of its own item. It takes at most partSize positions at a time.
func (n Network) Logits(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence) ([][]float64, error) {
	return inParts(ctx, r, partSize, sequences, n.Forward, func(s Sequence, all []float32) []float32 {
		return all[s.Item.Offset : s.Item.Offset+len(s.Item.Levels)]
	})
}

// Embeddings returns what the heads read of each sequence.
func (n Network) Embeddings(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence) ([][]float64, error) {
	return inParts(ctx, r, partSize, sequences, n.pooled, func(_ Sequence, all []float32) []float32 { return all })
}

// inParts runs forward on some sequences, a part at a time. For each sequence it returns what keep takes of its row.
func inParts(ctx context.Context, r ml.Runner, partSize int, sequences []Sequence,
	forward func(*nn.Pass, []Sequence) ml.Tensor, keep func(Sequence, []float32) []float32,
) ([][]float64, error) {
	rows := make([][]float64, len(sequences))
	distinct, copies := deduplicate(sequences)
	length := func(i int) int { return len(distinct[i].IDs) }
	err := ml.InParts(ctx, r, len(distinct), partSize, length, func(b ml.Backend, start, end int) {
		all := forward(nn.Predicting(b), distinct[start:end]).Float().Values()
		width := len(all) / (end - start)
		for i := range end - start {
			row := all[i*width : (i+1)*width]
			for _, index := range copies[start+i] {
				rows[index] = stats.Convert[float64](keep(sequences[index], row))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// deduplicate returns the sequences that must go through the encoder, and for each the indexes of the
// sequences that use its result. The criteria of one answer have the same sequence, and so share a pass.
func deduplicate(sequences []Sequence) (distinct []Sequence, copies [][]int) {
	earlier := map[string]int{}
	for i, s := range sequences {
		if s.Item.Criterion != "" {
			key := fmt.Sprint(s.Second, s.IDs)
			if first, ok := earlier[key]; ok {
				copies[first] = append(copies[first], i)
				continue
			}
			earlier[key] = len(distinct)
		}
		distinct = append(distinct, s)
		copies = append(copies, []int{i})
	}
	return distinct, copies
}

// Fill sets the logits of some answers.
func (n Network) Fill(ctx context.Context, r ml.Runner, partSize int, batch []*Encoded) error {
	logits, err := n.Logits(ctx, r, partSize, Candidates(batch))
	if err != nil {
		return err
	}
	SetLogits(batch, logits)
	return nil
}

// Candidates returns the sequences of some answers: one for each of an answer's references.
func Candidates(batch []*Encoded) (sequences []Sequence) {
	for _, e := range batch {
		sequences = append(sequences, e.candidates...)
	}
	return sequences
}

// SetLogits gives each answer the logits by which it earns most, given those of all the [Candidates].
func SetLogits(batch []*Encoded, logits [][]float64) {
	for _, e := range batch {
		best := 0.0
		for i, candidate := range e.candidates {
			credit := candidate.Item.expectedCredit(linear.Softmax(logits[i]))
			if i == 0 || credit > best {
				best = credit
				e.Sequence = candidate
				e.Logits = logits[i]
			}
		}
		logits = logits[len(e.candidates):]
	}
}

package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

func (p *packing) SoftmaxAttention(qkv ml.Tensor, heads int, causal bool, d ml.Dropout) ml.Tensor {
	meanLength := p.Rows() / p.sequences()
	return p.attend(softmaxAttention{causal: causal, dropout: d}, heads, 4*meanLength+rowWork, qkv.(*tensor))
}

func (p *packing) RelativeAttention(qkv ml.Tensor, heads int, keys, queries ml.Tensor, d ml.Dropout) ml.Tensor {
	// Each sequence has its own copy of its distances, so that no two heads add to the same gradient.
	var rows []int64
	longest := int64(p.Longest())
	for seq := range p.sequences() {
		length := p.offsets[seq+1] - p.offsets[seq]
		for row := longest - length; row < longest+length-1; row++ {
			rows = append(rows, row)
		}
	}
	index, meanLength := p.Ints(rows), p.Rows()/p.sequences()
	inputs := []*tensor{qkv.(*tensor), keys.Rows(index).(*tensor), queries.Rows(index).(*tensor)}
	return p.attend(softmaxAttention{relative: true, dropout: d}, heads, 12*meanLength+rowWork, inputs...)
}

// softmaxAttention stores no weights. The backward pass computes them again.
type softmaxAttention struct {
	causal, relative bool
	dropout          ml.Dropout
}

// queryRows returns the number of queries whose weights are held at once.
func (a softmaxAttention) queryRows(h head) int {
	if a.relative {
		return h.q.Rows
	}
	return 96
}

func (a softmaxAttention) scale(h head) float32 {
	terms := 1
	if a.relative {
		terms = 3
	}
	return float32(1 / math.Sqrt(float64(terms*h.q.Columns)))
}

// weights returns those of a block of queries, before dropout.
func (a softmaxAttention) weights(h head, block run, keys kernel.Panels, s *scratch) kernel.Matrix {
	weights := s.timesPacked(of(block.of(h.q)), keys)
	if a.relative {
		addDistances(weights, h, s)
	}
	for i := range block.rows {
		visible := h.k.Rows
		if a.causal {
			visible = block.first + i + 1
		}
		mask(weights.PaddedRow(i)[visible:])
	}
	s.Softmax(weights, a.scale(h))
	return weights
}

// dropped returns a block's weights, or the gradients at them, after dropout.
func (a softmaxAttention) dropped(x kernel.Matrix, h head, block run, s *scratch) kernel.Matrix {
	if a.dropout.Rate == 0 {
		return x
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	seed, y := a.dropout.Seed+uint64(h.number)*goldenRatio, s.Matrix(x.Rows, x.Columns)
	s.Dropout(y, x, kernel.NewMask(a.dropout.Rate, seed, block.first, x.Columns))
	return y
}

func (a softmaxAttention) forward(h head, s *scratch) {
	keys, values := s.pack(of(h.k).T()), s.pack(of(h.v))
	s.inBlocks(h.q.Rows, a.queryRows(h), func(block run) {
		weights, out := a.dropped(a.weights(h, block, keys, s), h, block, s), block.of(h.out)
		s.addPacked(out, zerosLike(out), of(weights), values)
	})
}

func (a softmaxAttention) backward(h, d head, s *scratch) {
	keys, keysBack, valuesBack := s.pack(of(h.k).T()), s.pack(of(h.k)), s.pack(of(h.v).T())
	s.inBlocks(h.q.Rows, a.queryRows(h), func(block run) {
		weights, dOut, dq := a.weights(h, block, keys, s), of(block.of(d.out)), block.of(d.q)
		s.multiply(d.v, soFar(d.v, block), of(a.dropped(weights, h, block, s)).T(), dOut)
		dScores := a.dropped(s.timesPacked(dOut, valuesBack), h, block, s)
		s.SoftmaxGradient(dScores, weights, a.scale(h))
		s.addPacked(dq, zerosLike(dq), of(dScores), keysBack)
		s.multiply(d.k, soFar(d.k, block), of(dScores).T(), of(block.of(h.q)))
		if a.relative {
			addDistanceGradients(dScores, h, d, s)
		}
	})
}

// addDistances adds DeBERTa's two further terms to a whole sequence's scores.
func addDistances(scores kernel.Matrix, h head, s *scratch) {
	last := scores.Rows - 1
	ofQueries, ofKeys := s.times(of(h.q), of(h.distanceKeys).T()), s.times(of(h.k), of(h.distanceQueries).T())
	for i := range scores.Rows {
		row, own := scores.Row(i), ofQueries.Row(i)[last-i:]
		for j := range row {
			row[j] += own[j] + ofKeys.Row(j)[last+i-j]
		}
	}
}

func addDistanceGradients(dScores kernel.Matrix, h, d head, s *scratch) {
	last := dScores.Rows - 1
	ofQueries, ofKeys := s.zeros(dScores.Rows, 2*last+1), s.zeros(dScores.Rows, 2*last+1)
	for i := range dScores.Rows {
		copy(ofQueries.Row(i)[last-i:], dScores.Row(i))
		for j, dScore := range dScores.Row(i) {
			ofKeys.Row(j)[last+i-j] = dScore
		}
	}
	s.multiply(d.q, d.q, of(ofQueries), of(h.distanceKeys))
	s.multiply(d.k, d.k, of(ofKeys), of(h.distanceQueries))
	s.multiply(d.distanceKeys, zerosLike(d.distanceKeys), of(ofQueries).T(), of(h.q))
	s.multiply(d.distanceQueries, zerosLike(d.distanceQueries), of(ofKeys).T(), of(h.k))
}

package native

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// Here FAVOR+ compares each pair of positions within a block. Earlier blocks come in through their sums.
// A sequence that isn't causal is one block.

func (f *favorHead) blockRows() int {
	if f.causal {
		return 48
	}
	return f.h.q.Rows
}

// pairs is a block's features, and the weight that each of its queries gives each of its keys.
type pairs struct {
	phiQ, phiK, weights kernel.Matrix
	denominators        []float32
}

// pairsOf takes the sums of the blocks before, which it doesn't read for the first.
func (f *favorHead) pairsOf(block run, before kernel.Matrix) pairs {
	p := pairs{phiQ: f.phi(block.of(f.h.q)), phiK: f.phi(block.of(f.h.k))}
	p.weights = f.withoutLater(f.times(of(p.phiQ), of(p.phiK).T()))
	ones := f.Matrix(1, block.rows)
	ones.Fill(kernel.Factor{Data: []float32{1}})
	p.denominators = f.denominators(p.weights, ones)
	if block.first > 0 {
		for i, earlier := range f.denominators(p.phiQ, before) {
			p.denominators[i] += earlier
		}
	}
	return p
}

// withoutLater zeroes the pairs whose key comes after the query, if the attention is causal.
func (f *favorHead) withoutLater(m kernel.Matrix) kernel.Matrix {
	for i := 0; f.causal && i < m.Rows; i++ {
		clear(m.Row(i)[i+1:])
	}
	return m
}

func (f *favorHead) attendInPairs() {
	sums := f.newSums()
	f.inBlocks(f.h.q.Rows, f.blockRows(), func(block run) {
		p, out := f.pairsOf(block, sums), block.of(f.h.out)
		f.multiply(out, zerosLike(out), of(p.weights), of(block.of(f.h.v)))
		if block.first > 0 {
			f.multiply(out, out, of(p.phiQ), numeratorsOf(sums))
		}
		f.ScaleRows(out, out, inverted(p.denominators))
		if block.end() < f.h.q.Rows {
			f.multiply(sums, soFar(sums, block), f.values(block).T(), of(p.phiK))
		}
	})
}

func (f *favorHead) backInPairs() {
	length, size := f.h.q.Rows, f.blockRows()
	before := []kernel.Matrix{kernel.Zeros(f.features.Columns+1, f.features.Rows)}
	for first := 0; first+size < length; first += size {
		block, sums := run{first, size}, f.newSums()
		f.scoped(func() { f.multiply(sums, before[len(before)-1], f.values(block).T(), of(f.phi(block.of(f.h.k)))) })
		before = append(before, sums)
	}
	dSums := f.newSums()
	for i, sums := range slices.Backward(before) {
		f.scoped(func() { f.backInBlock(run{i * size, min(size, length-i*size)}, sums, dSums) })
	}
}

// backInBlock takes dSums with the gradient from the later blocks, if there are any, and adds this block's.
func (f *favorHead) backInBlock(block run, before, dSums kernel.Matrix) {
	p, values, dv := f.pairsOf(block, before), f.values(block), block.of(f.d.v)
	dTotals := f.totalsGradient(block, p.denominators)
	dWeights := of(f.withoutLater(f.times(dTotals, values.T())))
	dPhiQ, dPhiK := f.times(dWeights, of(p.phiK)), f.times(dWeights.T(), of(p.phiQ))
	f.multiply(dv, zerosLike(dv), of(p.weights).T(), dTotals.part(0, block.rows, 0, dv.Columns))
	dv.ClearPadding()

	fromLater := zerosLike(dSums)
	if block.end() < f.h.q.Rows {
		fromLater = dSums
		f.multiply(dPhiK, dPhiK, values, of(dSums))
		f.multiply(dv, dv, of(p.phiK), numeratorsOf(dSums))
	}
	if block.first > 0 {
		f.multiply(dPhiQ, dPhiQ, dTotals, of(before))
		f.multiply(dSums, fromLater, dTotals.T(), of(p.phiQ))
	}
	f.phiBack(block.of(f.d.q), dPhiQ, p.phiQ)
	f.phiBack(block.of(f.d.k), dPhiK, p.phiK)
}

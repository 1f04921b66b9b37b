package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

func (p *packing) FavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	a := newFavor(qkv, heads, features)
	if p.recording {
		a.keepSums(p, heads)
	}
	return p.attend(a, heads, 4*features.Size(0), qkv.(*tensor))
}

func (p *packing) CausalFavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	a := newFavor(qkv, heads, features)
	a.causal = true
	return p.attend(a, heads, 4*features.Size(0), qkv.(*tensor))
}

// favor is FAVOR+. A head's sums are vᵀφ(k), and then a row with Σφ(k): as if each value ended in a 1.
// They give a query both its numerator and its denominator.
type favor struct {
	features kernel.Matrix
	causal   bool
	// sums has those of each long head, for the backward pass.
	sums map[int]kernel.Matrix
}

func newFavor(qkv ml.Tensor, heads int, features ml.Tensor) *favor {
	if width := features.Size(1); qkv.Size(1) != 3*heads*width {
		panics.Fail("features of width %d don't suit %d heads in %d columns", width, heads, qkv.Size(1))
	}
	return &favor{features: matrixOf(features)}
}

// isShort reports whether it is less work to compare each pair of a sequence's positions than to go through the sums.
func (a *favor) isShort(length int) bool {
	count, width := a.features.Rows, a.features.Columns
	return length*(count+width) < 2*count*width
}

func (a *favor) keepSums(p *packing, heads int) {
	var long []int
	for number := range p.sequences() * heads {
		if !a.isShort(int(p.offsets[number/heads+1] - p.offsets[number/heads])) {
			long = append(long, number)
		}
	}
	rows := a.features.Columns + 1
	all := p.newTensor(len(long)*rows, a.features.Rows)
	p.kept[all.block] = true
	a.sums = map[int]kernel.Matrix{}
	for i, number := range long {
		a.sums[number] = all.matrix.RowRange(i*rows, rows)
	}
}

// favorHead is the work on one head.
type favorHead struct {
	*favor
	*scratch
	h, d head
	// project takes a query or a key to the features, and back takes a gradient the other way.
	project, back kernel.Panels
}

func (a *favor) forward(h head, s *scratch) {
	f := &favorHead{favor: a, scratch: s, h: h, project: s.pack(of(a.features).T())}
	if a.causal || a.isShort(h.q.Rows) {
		f.attendInPairs()
	} else {
		f.attendToSums()
	}
}

func (a *favor) backward(h, d head, s *scratch) {
	f := &favorHead{favor: a, scratch: s, h: h, d: d, project: s.pack(of(a.features).T()), back: s.pack(of(a.features))}
	if a.causal || a.isShort(h.q.Rows) {
		f.backInPairs()
	} else {
		f.backThroughSums()
	}
}

// favorRows is the number of positions whose features are held at once.
const favorRows = 96

func (f *favorHead) attendToSums() {
	sums, kept := f.sums[f.h.number]
	if !kept {
		sums = f.newSums()
	}
	f.inBlocks(f.h.k.Rows, favorRows, func(block run) {
		f.multiply(sums, soFar(sums, block), f.values(block).T(), of(f.phi(block.of(f.h.k))))
	})
	numerators := f.pack(numeratorsOf(sums))
	f.inBlocks(f.h.q.Rows, favorRows, func(block run) {
		phi, out := f.phi(block.of(f.h.q)), block.of(f.h.out)
		f.addPacked(out, zerosLike(out), of(phi), numerators)
		f.ScaleRows(out, out, inverted(f.denominators(phi, sums)))
	})
}

func (f *favorHead) backThroughSums() {
	sums, dSums := f.sums[f.h.number], f.newSums()
	f.scoped(func() {
		packed := f.pack(of(sums))
		f.inBlocks(f.h.q.Rows, favorRows, func(block run) {
			phi := f.phi(block.of(f.h.q))
			dTotals := f.totalsGradient(block, f.denominators(phi, sums))
			f.multiply(dSums, soFar(dSums, block), dTotals.T(), of(phi))
			f.phiBack(block.of(f.d.q), f.timesPacked(dTotals, packed), phi)
		})
	})
	packed, numerators := f.pack(of(dSums)), f.pack(numeratorsOf(dSums))
	f.inBlocks(f.h.k.Rows, favorRows, func(block run) {
		phi, dv := f.phi(block.of(f.h.k)), block.of(f.d.v)
		f.addPacked(dv, zerosLike(dv), of(phi), numerators)
		f.phiBack(block.of(f.d.k), f.timesPacked(f.values(block), packed), phi)
	})
}

func (f *favorHead) newSums() kernel.Matrix { return f.Matrix(f.features.Columns+1, f.features.Rows) }

// numeratorsOf returns φ(k)ᵀv.
func numeratorsOf(sums kernel.Matrix) factor { return of(sums.RowRange(0, sums.Rows-1)).T() }

// denominators returns φ(q)·Σφ(k) for each query.
func (f *favorHead) denominators(phi, sums kernel.Matrix) []float32 {
	dots := f.vector(phi.Rows)
	f.Dots(dots, phi, sums.RowRange(sums.Rows-1, 1).Repeated(phi.Rows))
	return dots
}

func inverted(values []float32) []float32 {
	for i, x := range values {
		values[i] = 1 / x
	}
	return values
}

func (f *favorHead) phi(x kernel.Matrix) kernel.Matrix {
	phi := f.timesPacked(of(x), f.project)
	f.Phi(phi)
	phi.ClearPadding()
	return phi
}

// phiBack sets dx from the gradient at φ(x), which it changes.
func (f *favorHead) phiBack(dx, dPhi, phi kernel.Matrix) {
	f.PhiGradient(dPhi, phi)
	f.addPacked(dx, zerosLike(dx), of(dPhi), f.back)
}

// values returns those of a block, with a 1 after each.
func (f *favorHead) values(block run) factor {
	v := block.of(f.h.v)
	extended := f.Matrix(v.Rows, v.Columns+1)
	extended.ClearPadding()
	f.Copy(firstColumns(extended, v.Columns), v)
	for i := range v.Rows {
		extended.Row(i)[v.Columns] = 1
	}
	return of(extended)
}

// firstColumns returns n columns of m, whose padding is whatever m has there.
func firstColumns(m kernel.Matrix, n int) kernel.Matrix {
	m.Columns = n
	return m
}

// totalsGradient returns the gradient at each of a block's numerators, and after it the one at the denominator.
func (f *favorHead) totalsGradient(block run, denominators []float32) factor {
	dOut, inverses, along := block.of(f.d.out), inverted(denominators), f.vector(block.rows)
	dTotals := f.Matrix(dOut.Rows, dOut.Columns+1)
	dTotals.ClearPadding()
	f.ScaleRows(firstColumns(dTotals, dOut.Columns), dOut, inverses)
	f.Dots(along, dOut, block.of(f.h.out))
	for i, inverse := range inverses {
		dTotals.Row(i)[dOut.Columns] = -along[i] * inverse
	}
	return of(dTotals)
}

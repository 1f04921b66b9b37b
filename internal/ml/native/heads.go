package native

import (
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// head is one head's part of one sequence, or the gradient at that.
type head struct {
	q, k, v, out kernel.Matrix
	// With relative attention, these have a row for each distance in the sequence.
	distanceKeys, distanceQueries kernel.Matrix
	// number counts the heads of all the sequences.
	number int
}

// attention is a way for a head's positions to attend to each other.
type attention interface {
	// forward sets h.out.
	forward(h head, s *scratch)
	// backward sets the rest of d from d.out.
	backward(h, d head, s *scratch)
}

// attended is the tensors that the heads have parts of, or their gradients.
type attended struct {
	*packing
	heads int
	// inputs has qkv. With relative attention it has the keys and the queries of each sequence's distances too.
	inputs []*tensor
	out    *tensor
}

type columnsFunc func(m kernel.Matrix, start, n int) kernel.Matrix

// head takes a head's parts of the inputs with one function, and its part of the result with another.
func (a attended) head(number int, input, result columnsFunc) head {
	seq, inner := number/a.heads, a.out.matrix.Columns
	width := inner / a.heads
	column, qkv := number%a.heads*width, a.sequence(a.inputs[0].matrix, seq)
	h := head{
		q:      input(qkv, column, width),
		k:      input(qkv, inner+column, width),
		v:      input(qkv, 2*inner+column, width),
		out:    result(a.sequence(a.out.matrix, seq), column, width),
		number: number,
	}
	if len(a.inputs) > 1 {
		distances := run{2*int(a.offsets[seq]) - seq, 2*qkv.Rows - 1}
		h.distanceKeys = input(distances.of(a.inputs[1].matrix), column, width)
		h.distanceQueries = input(distances.of(a.inputs[2].matrix), column, width)
	}
	return h
}

// attend runs each head of each sequence. It takes so many multiply-adds for each element of the result.
func (p *packing) attend(kind attention, heads, work int, inputs ...*tensor) *tensor {
	qkv := inputs[0].matrix
	if qkv.Columns%(3*heads) != 0 || qkv.Rows != p.Rows() {
		panics.Fail("%d rows of %d are not the queries, keys and values of %d heads at %d positions",
			qkv.Rows, qkv.Columns, heads, p.Rows())
	}
	all := attended{packing: p, heads: heads, inputs: inputs, out: p.newPadded(qkv.Rows, qkv.Columns/3)}
	work *= qkv.Rows * qkv.Columns / 3
	p.eachWithScratch(p.sequences()*heads, work, func(i int, s *scratch) {
		kind.forward(all.head(i, s.columns, s.writable), s)
		s.flush()
	})
	if s := p.record(all.out, inputs...); s != nil {
		s.reads(all.out)
		s.reads(inputs...)
		s.backward = func(dy *tensor) {
			gradients := attended{packing: p, heads: heads, out: dy}
			for _, input := range inputs {
				gradients.inputs = append(gradients.inputs, p.newPadded(input.matrix.Rows, input.matrix.Columns))
			}
			p.eachWithScratch(p.sequences()*heads, 2*work, func(i int, s *scratch) {
				kind.backward(all.head(i, s.columns, s.columns), gradients.head(i, s.writable, s.columns), s)
				s.flush()
			})
			for i, input := range inputs {
				p.hand(input, gradients.inputs[i])
			}
		}
	}
	return all.out
}

// soFar returns what a sum over blocks has before one of them.
func soFar(sum kernel.Matrix, block run) kernel.Matrix {
	if block.first == 0 {
		return zerosLike(sum)
	}
	return sum
}

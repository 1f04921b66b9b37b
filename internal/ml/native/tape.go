package native

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// tape records a call's operations, so that their gradients can be taken in the reverse order.
type tape struct {
	recording bool
	steps     []*step
	// kept has the blocks that the backward pass still needs: the values that it reads, and gradients.
	kept map[int]bool
	// recomputes is set if a step reaches weights that are not among its inputs.
	recomputes bool
}

// step is one operation on the tape.
type step struct {
	*tape
	result *tensor
	inputs []*tensor
	// made is the id of the last block that the forward pass had made by its end.
	made int
	// backward adds to the inputs' gradients, given the one at the result. It may change that, or hand it on.
	backward func(dy *tensor)
}

// record returns a step for the caller to complete, or nil if no input wants a gradient. An input may be nil.
// All that the step reads must have been made by now.
func (b *backend) record(result *tensor, inputs ...*tensor) *step {
	if !b.recording || !slices.ContainsFunc(inputs, (*tensor).wantsGradient) {
		return nil
	}
	return b.addStep(result, inputs)
}

func (b *backend) addStep(result *tensor, inputs []*tensor) *step {
	result.tracked = true
	s := &step{tape: &b.tape, result: result, inputs: slices.Clone(inputs), made: b.arena.made}
	b.steps = append(b.steps, s)
	return s
}

// reads keeps the values of some tensors for the backward pass.
func (s *step) reads(tensors ...*tensor) {
	for _, t := range tensors {
		s.kept[t.block] = true
	}
}

// mark is a point in the forward pass.
type mark struct{ steps, made int }

func (b *backend) mark() mark { return mark{steps: len(b.steps), made: b.arena.made} }

// unwind takes the steps back as far as a mark, and frees their memory as it goes. It calls taken, which may be nil,
// after each.
func (b *backend) unwind(to mark, taken func(*step)) {
	for len(b.steps) > to.steps {
		s := b.steps[len(b.steps)-1]
		b.steps = b.steps[:len(b.steps)-1]
		before, gradient := b.arena.made, 0
		if dy := s.result.gradient; dy != nil {
			gradient = dy.block
			delete(b.kept, gradient)
			s.backward(dy)
		}
		earlier := to.made
		if len(b.steps) > to.steps {
			earlier = b.steps[len(b.steps)-1].made
		}
		b.arena.free(func(id int) bool {
			madeForward := earlier < id && id <= s.made
			madeBackward := id == gradient || id > before
			return madeForward || madeBackward && !b.kept[id]
		})
		if taken != nil {
			taken(s)
		}
	}
}

func (t *tensor) wantsGradient() bool { return t != nil && t.tracked }

// slot returns where t's gradient goes, and what it has so far. The caller must set the one to the other plus its part.
func (b *backend) slot(t *tensor) (dst, start kernel.Matrix) {
	switch {
	case t.whole != nil:
		dst = b.gradientOf(t.whole).RowRange(t.row, t.matrix.Rows).ColumnRange(t.column, t.matrix.Columns)
		return dst, dst
	case t.gradient != nil:
		return t.gradient.matrix, t.gradient.matrix
	case t.room != nil:
		t.gradient = t.room
	default:
		b.adopt(t, b.newLike(t))
	}
	return t.gradient.matrix, zerosLike(t.matrix)
}

// gradientOf returns t's gradient, for the caller to add to.
func (b *backend) gradientOf(t *tensor) kernel.Matrix {
	fresh := t.whole == nil && t.gradient == nil
	dst, start := b.slot(t)
	if fresh {
		b.copy(dst, start)
	}
	return dst
}

func (b *backend) adopt(t, gradient *tensor) {
	t.gradient = gradient
	b.kept[gradient.block] = true
}

// accumulate adds to t's gradient, if it wants one. If t has one row for many, it gets their sum.
func (b *backend) accumulate(t *tensor, dy kernel.Matrix) {
	switch {
	case !t.wantsGradient():
	case t.matrix.Rows < dy.Rows:
		b.addRows(b.gradientOf(t), dy)
	default:
		dst, start := b.slot(t)
		b.inRuns(dst, func(r run) { b.kernels.Add(r.of(dst), r.of(start), r.of(dy)) })
	}
}

// hand is accumulate for a gradient that the caller is done with, which then may need no copy.
func (b *backend) hand(t, dy *tensor) {
	isFirst := t.wantsGradient() && t.gradient == nil
	if isFirst && t.whole == nil && t.room == nil && t.matrix.Rows == dy.matrix.Rows {
		b.adopt(t, dy)
	} else {
		b.accumulate(t, dy.matrix)
	}
}

// addRows adds every row of x, in order, to the one row of sum.
func (b *backend) addRows(sum, x kernel.Matrix) {
	const width = 8 * kernel.Group
	b.split((x.Columns+width-1)/width, rowWork*x.Rows*x.Columns/4, func(first, end int) {
		start, n := first*width, min(end*width, x.Columns)-first*width
		some := sum.ColumnRange(start, n).Repeated(x.Rows)
		b.kernels.Add(some, some, x.ColumnRange(start, n))
	})
}

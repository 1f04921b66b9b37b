package native

import (
	"cmp"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// trainedLSTM is an LSTM whose weights change. It takes a step of all the sequences in one product.
type trainedLSTM ml.LSTMWeights

func (w trainedLSTM) forward(x ml.Tensor, seqs ml.Packing) ml.Tensor {
	p, width := seqs.(*packing), w.Hidden.Size(1)
	// Each gate is padded to whole groups with copies of its units, whose states nothing reads.
	var units []int64
	for gate := range gates {
		for unit := range kernel.Padded(width) {
			units = append(units, int64(gate*width+unit%width))
		}
	}
	padded := p.Ints(units)
	bias := w.InputBias.Take(padded, 1, len(units)).Add(w.HiddenBias.Take(padded, 1, len(units)))
	order, places, steps := p.byStep()
	sums := x.Rows(p.Ints(order)).Linear(w.Input.Rows(padded), bias).(*tensor)
	r := recurrence{backend: p.backend, steps: steps, sums: sums, hidden: w.Hidden.Rows(padded).(*tensor)}
	return r.forward().Rows(p.Ints(places))
}

// byStep orders the rows by their place in a sequence, and then the longest sequence first. It returns the row at each
// place in that order, each row's place in it, and the run of each step.
func (p *packing) byStep() (order, places []int64, steps []run) {
	length := func(seq int) int64 { return p.offsets[seq+1] - p.offsets[seq] }
	going := make([]int, p.sequences())
	for seq := range going {
		going[seq] = seq
	}
	slices.SortStableFunc(going, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	places = make([]int64, p.Rows())
	for step := range int64(p.Longest()) {
		going = slices.DeleteFunc(going, func(seq int) bool { return length(seq) <= step })
		steps = append(steps, run{len(order), len(going)})
		for _, seq := range going {
			places[p.offsets[seq]+step] = int64(len(order))
			order = append(order, p.offsets[seq]+step)
		}
	}
	return order, places, steps
}

// recurrence is the part of an LSTM that goes a step at a time. Its rows are in the order of [packing.byStep].
type recurrence struct {
	*backend
	steps []run
	// sums has what the input gives the gates. What the hidden weights give is added to it.
	sums, hidden *tensor
	// These have the state and the cell that each row's step began with.
	statesBefore, cellsBefore *tensor
}

// inTeams gives each thread some of the sequences. It calls f with their rows at each step, until they have all ended.
func (r recurrence) inTeams(f func(steps []run, s *scratch)) {
	sequences := r.steps[0].rows
	size := ceiling(sequences, r.count())
	work := r.sums.matrix.Rows * r.hidden.matrix.Rows * r.hidden.matrix.Columns
	r.eachWithScratch(ceiling(sequences, size), work, func(team int, s *scratch) {
		var own []run
		for _, step := range r.steps {
			if rows := min(size, step.rows-team*size); rows > 0 {
				own = append(own, run{step.first + team*size, rows})
			}
		}
		f(own, s)
	})
}

func (r recurrence) gates(row int) (input, forget, candidate, output []float32) {
	sums := r.sums.matrix.Row(row)
	width := len(sums) / gates
	return sums, sums[width:], sums[2*width:], sums[3*width:]
}

func (r recurrence) forward() *tensor {
	rows, width := r.sums.matrix.Rows, r.hidden.matrix.Columns
	states := r.newTensor(rows, width)
	r.statesBefore, r.cellsBefore = r.newZeros(rows, width), r.newTensor(rows, width)
	r.inTeams(func(steps []run, s *scratch) {
		hidden, cells := s.pack(of(r.hidden.matrix).T()), s.zeros(steps[0].rows, width)
		for t, step := range steps {
			if t > 0 {
				before, sums := step.of(r.statesBefore.matrix), step.of(r.sums.matrix)
				s.Copy(before, states.matrix.RowRange(steps[t-1].first, step.rows))
				s.scoped(func() { s.addPacked(sums, sums, of(before), hidden) })
			}
			s.Copy(step.of(r.cellsBefore.matrix), cells)
			for i := range step.rows {
				input, forget, candidate, output := r.gates(step.first + i)
				state, cell := states.matrix.RowRange(step.first+i, 1), cells.RowRange(i, 1)
				s.LSTMCell(state, cell, input, forget, candidate, output)
			}
			step.of(states.matrix).ClearPadding()
		}
	})
	if s := r.record(states, r.sums, r.hidden); s != nil {
		s.reads(r.sums, r.hidden, r.statesBefore, r.cellsBefore)
		s.backward = r.backward
	}
	return states
}

// backward turns the sums into their own gradient.
func (r recurrence) backward(dy *tensor) {
	r.inTeams(func(steps []run, s *scratch) {
		hidden, dCells := s.pack(of(r.hidden.matrix)), s.zeros(steps[0].rows, dy.matrix.Columns)
		for t, step := range slices.Backward(steps) {
			for i := range step.rows {
				row := step.first + i
				input, forget, candidate, output := r.gates(row)
				dState, before := dy.matrix.PaddedRow(row), r.cellsBefore.matrix.PaddedRow(row)
				s.LSTMGradient(dCells.RowRange(i, 1), dState, before, input, forget, candidate, output)
			}
			if t > 0 {
				dBefore := dy.matrix.RowRange(steps[t-1].first, step.rows)
				s.scoped(func() { s.addPacked(dBefore, dBefore, of(step.of(r.sums.matrix)), hidden) })
			}
		}
	})
	r.accumulateProduct(r.hidden, of(r.sums.matrix).T(), of(r.statesBefore.matrix))
	r.accumulate(r.sums, r.sums.matrix)
}

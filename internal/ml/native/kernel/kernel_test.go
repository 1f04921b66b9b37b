package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// canary fills the memory beyond a matrix's padding, which no kernel may touch.
const canary = 12345

func randomMatrix(rng *rand.Rand, rows, columns int, deviation float64) Matrix {
	stride := Padded(columns) + Group
	m := Matrix{Data: slices.Repeat([]float32{canary}, rows*stride), Rows: rows, Columns: columns, Stride: stride}
	for i := range rows {
		clear(m.PaddedRow(i))
		for j := range columns {
			m.Row(i)[j] = float32((rng.NormFloat64() + 0.3) * deviation)
		}
	}
	return m
}

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= tolerance*max(1, math.Abs(float64(w)))) {
			t.Fatalf("element %d is %g, want %g", i, got[i], w)
		}
	}
}

func onEverySet(t *testing.T, f func(t *testing.T, s *Set)) {
	for _, s := range Supported() {
		t.Run(s.Name, func(t *testing.T) { f(t, s) })
	}
}

func TestRowwiseKernelsAgreeWithThePlainOnes(t *testing.T) {
	kernels := map[string]func(r Rowwise, dst, x, y Matrix){
		"add":         func(r Rowwise, dst, x, y Matrix) { r.Add(dst, x, y) },
		"add one row": func(r Rowwise, dst, x, y Matrix) { r.Add(dst, x, y.Repeated(x.Rows)) },
		"gelu":        func(r Rowwise, dst, x, _ Matrix) { r.GELU(dst, x) },
		"layer norm": func(r Rowwise, dst, x, y Matrix) {
			r.LayerNorm(dst, x, y.PaddedRow(0), y.PaddedRow(1), 1e-5)
		},
		"scale norm": func(r Rowwise, dst, x, _ Matrix) { r.ScaleNorm(dst, x, 3) },
		"softmax":    func(r Rowwise, dst, _, _ Matrix) { r.Softmax(dst, 0.25) },
		"phi":        func(r Rowwise, dst, _, _ Matrix) { r.Phi(dst) },
		"normalized phi": func(r Rowwise, dst, _, y Matrix) {
			phi(y)
			r.NormalizedPhi(dst, y.PaddedRow(0))
		},
		"lstm cell": func(r Rowwise, dst, x, y Matrix) {
			hidden, cell := dst.RowRange(0, 1), y.RowRange(0, 1)
			r.LSTMCell(hidden, cell, x.PaddedRow(0), x.PaddedRow(1), x.PaddedRow(2), x.PaddedRow(3))
		},
	}
	run := func(kernel func(Rowwise, Matrix, Matrix, Matrix), r Rowwise, columns int, deviation float64) []float32 {
		rng := rand.New(rand.NewPCG(1, 2))
		dst := randomMatrix(rng, 5, columns, deviation)
		x := randomMatrix(rng, 5, columns, deviation)
		y := randomMatrix(rng, 5, columns, 1)
		kernel(r, dst, x, y)
		return slices.Concat(dst.Data, x.Data, y.Data)
	}
	onEverySet(t, func(t *testing.T, s *Set) {
		for name, kernel := range kernels {
			for _, columns := range []int{6, 16, 37, 384} {
				for _, deviation := range []float64{0, 0.01, 2, 300} {
					t.Run(fmt.Sprint(name, " ", columns, " ", deviation), func(t *testing.T) {
						want := run(kernel, plain.Rowwise, columns, deviation)
						near(t, run(kernel, s.Rowwise, columns, deviation), want, 5e-6)
					})
				}
			}
		}
	})
}

func TestGELUHasItsPublishedValues(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		x := Over(make([]float32, Group), 1, 6)
		copy(x.Data, []float32{-1e9, -2, -1, 0, 1, 1e9})
		s.GELU(x, x)
		near(t, x.Row(0), []float32{0, -2 * 0.02275013, -0.15865525, 0, 0.84134475, 1e9}, 3e-7)
	})
}

// shapes has every size of tile, and widths and depths that need padding.
func shapes(yield func(rows, inputs, outputs int)) {
	for rows := 1; rows <= 27; rows++ {
		for _, outputs := range []int{1, 16, 40, 64} {
			yield(rows, 1+rows*7%50, outputs)
		}
	}
}

func flat(m Matrix) (values []float32) {
	for i := range m.Rows {
		values = append(values, m.Row(i)...)
	}
	return values
}

func floatPanels(s *Set, weights []float32, inputs int) (panels []Matrix) {
	for some := range slices.Chunk(weights, s.Float.PanelWidth()*inputs) {
		panels = append(panels, s.Float.Pack(make([]float32, s.Float.PanelWidth()*inputs), some, inputs))
	}
	return panels
}

func int8Panels(s *Set, weights []float32, inputs int) (panels []Int8Panel) {
	for some := range slices.Chunk(weights, s.Int8.PanelWidth()*inputs) {
		panels = append(panels, s.Int8.Pack(make([]int8, s.Int8.PanelWidth()*Padded(inputs)), some, inputs))
	}
	return panels
}

// linear is x·weightsᵀ + bias by its definition.
func linear(x, weights, bias Matrix) Matrix {
	want := randomMatrix(rand.New(rand.NewPCG(0, 0)), x.Rows, weights.Rows, 0)
	for i := range x.Rows {
		for j := range weights.Rows {
			sum := float64(bias.Data[j])
			for k, value := range x.Row(i) {
				sum += float64(value) * float64(weights.Row(j)[k])
			}
			want.Row(i)[j] = float32(sum)
		}
	}
	return want
}

func TestFloatProductIsTheDefinitionAndIgnoresOtherRows(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		rng := rand.New(rand.NewPCG(1, 2))
		shapes(func(rows, inputs, outputs int) {
			x := randomMatrix(rng, rows, inputs, 1)
			weights := randomMatrix(rng, outputs, inputs, 0.3)
			bias := randomMatrix(rng, 1, outputs, 1)
			panels := floatPanels(s, flat(weights), inputs)
			multiply := func(a Factor, rows int) Matrix {
				c := randomMatrix(rng, rows, outputs, 1)
				for i, panel := range panels {
					first := i * s.Float.PanelWidth()
					start := bias.ColumnRange(first, panel.Columns).Repeated(rows)
					s.Float.Multiply(c.ColumnRange(first, panel.Columns), start, a, panel, panel.Data)
				}
				return c
			}
			got := multiply(x.Factor(), rows)
			near(t, got.Data, linear(x, weights, bias).Data, 1e-5)
			near(t, multiply(x.RowRange(rows-1, 1).Factor(), 1).Row(0), got.Row(rows-1), 0)

			transposed := randomMatrix(rng, inputs, rows, 1)
			transposed.Fill(x.Factor().T())
			near(t, multiply(transposed.Factor().T(), rows).Data, got.Data, 0)
		})
	})
}

// rounded returns m as int8 holds it.
func rounded(m Matrix) Matrix {
	m.Data = slices.Clone(m.Data)
	for i := range m.Rows {
		row := m.Row(i)
		peak := max(slices.Max(row), -slices.Min(row), 1e-30)
		for j, value := range row {
			row[j] = float32(math.RoundToEven(float64(value*(127/peak)))) * peak / 127
		}
	}
	return m
}

func TestInt8ProductIsExactOnRoundedFactors(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		rng := rand.New(rand.NewPCG(1, 2))
		shapes(func(rows, inputs, outputs int) {
			x := randomMatrix(rng, rows, inputs, 1)
			weights := randomMatrix(rng, outputs, inputs, 0.3)
			bias := randomMatrix(rng, 1, outputs, 1)
			clear(x.Row(rows / 2))
			for j := range inputs { // the largest levels side by side, which would saturate 16 bits
				x.Row(0)[j], weights.Row(0)[j] = 1, 1
			}
			words := s.Int8.Words(inputs)
			levels := Levels{Words: make([]uint32, rows*words), Stride: words, Steps: make([]float32, rows)}
			s.Int8.Quantize(levels, x)
			got := randomMatrix(rng, rows, outputs, 1)
			for i, panel := range int8Panels(s, flat(weights), inputs) {
				first := i * s.Int8.PanelWidth()
				width := min(s.Int8.PanelWidth(), outputs-first)
				s.Int8.Multiply(got.ColumnRange(first, width), bias.Data[first:], levels, panel, panel.Levels)
			}
			near(t, got.Data, linear(rounded(x), rounded(weights), bias).Data, 1e-5)
		})
	})
}

// BenchmarkProduct is a feed-forward layer's first product in MiniLM, and its second in BERT-base.
func BenchmarkProduct(b *testing.B) {
	const rows = 256
	for _, s := range Supported() {
		for _, shape := range [][2]int{{384, 1536}, {3072, 768}} {
			inputs, outputs := shape[0], shape[1]
			rng := rand.New(rand.NewPCG(1, 2))
			x, c := randomMatrix(rng, rows, inputs, 1), randomMatrix(rng, rows, outputs, 1)
			weights, bias := flat(randomMatrix(rng, outputs, inputs, 1)), randomMatrix(rng, 1, outputs, 1)
			measure := func(precision string, width int, multiply func(c Matrix, panel int)) {
				b.Run(fmt.Sprint(s.Name, "/", precision, "/", inputs, "x", outputs), func(b *testing.B) {
					for b.Loop() {
						for i := range outputs / width {
							multiply(c.ColumnRange(i*width, width), i)
						}
					}
					b.ReportMetric(float64(2*rows*inputs*outputs*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
				})
			}
			panels := floatPanels(s, weights, inputs)
			measure("fp32", s.Float.PanelWidth(), func(c Matrix, i int) {
				start := bias.ColumnRange(0, c.Columns).Repeated(rows)
				s.Float.Multiply(c, start, x.Factor(), panels[i], panels[(i+1)%len(panels)].Data)
			})
			words := s.Int8.Words(inputs) + Group
			levels := Levels{Words: make([]uint32, rows*words), Stride: words, Steps: make([]float32, rows)}
			s.Int8.Quantize(levels, x)
			packed := int8Panels(s, weights, inputs)
			measure("int8", s.Int8.PanelWidth(), func(c Matrix, i int) {
				s.Int8.Multiply(c, bias.Data, levels, packed[i], packed[(i+1)%len(packed)].Levels)
			})
		}
	}
}

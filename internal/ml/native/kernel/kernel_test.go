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
		"scale norm":      func(r Rowwise, dst, x, _ Matrix) { r.ScaleNorm(dst, x, 3) },
		"softmax":         func(r Rowwise, dst, _, _ Matrix) { r.Softmax(dst, 0.25) },
		"phi":             func(r Rowwise, dst, _, _ Matrix) { r.Phi(dst) },
		"copy":            func(r Rowwise, dst, x, _ Matrix) { r.Copy(dst, x) },
		"mix":             func(r Rowwise, dst, _, y Matrix) { r.Mix(dst, y, y.Repeated(y.Rows), 0.3, -2) },
		"scale rows":      func(r Rowwise, dst, x, y Matrix) { r.ScaleRows(dst, x, y.Row(0)) },
		"dots":            func(r Rowwise, dst, _, y Matrix) { r.Dots(dst.Row(0), y, y) },
		"dropout":         func(r Rowwise, dst, x, _ Matrix) { r.Dropout(dst, x, NewMask(0.3, 5<<40+7, 3, x.Columns)) },
		"gelu's gradient": func(r Rowwise, _, x, y Matrix) { r.GELUGradient(y, x) },
		"layer norm's gradient": func(r Rowwise, _, x, y Matrix) {
			dWeight, dBias := y.PaddedRow(3), y.PaddedRow(4)
			r.LayerNormGradient(y.RowRange(0, 2), x.RowRange(0, 2), y.PaddedRow(2), dWeight, dBias, 1)
		},
		"softmax's gradient": func(r Rowwise, _, x, y Matrix) {
			softmax(x, 0.25)
			r.SoftmaxGradient(y, x, 0.25)
		},
		"phi's gradient": func(r Rowwise, dst, x, _ Matrix) {
			phi(x)
			r.PhiGradient(dst, x)
		},
		"lstm's gradient": func(r Rowwise, _, x, y Matrix) {
			dCell, dHidden, before := y.RowRange(0, 1), y.PaddedRow(1), y.PaddedRow(2)
			r.LSTMGradient(dCell, dHidden, before, x.PaddedRow(0), x.PaddedRow(1), x.PaddedRow(2), x.PaddedRow(3))
		},
		"adam": func(r Rowwise, _, x, y Matrix) {
			second := x.RowRange(2, 2)
			phi(second)
			step := AdamStep{
				Scale:   0.01,
				Keep:    0.9,
				Beta1:   0.8,
				Rest1:   0.2,
				Beta2:   0.7,
				Rest2:   0.3,
				Rate:    0.01,
				Epsilon: 0.1,
			}
			r.Adam(y.RowRange(0, 2), y.RowRange(2, 2), second, x.RowRange(0, 2), step)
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
						near(t, run(kernel, s.Rowwise, columns, deviation), want, 1e-5)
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

// heap is memory that is full of the canary.
type heap struct{}

func (heap) Matrix(rows, columns int) Matrix {
	return Over(slices.Repeat([]float32{canary}, rows*Padded(columns)), rows, columns)
}

func transposed(m Matrix) Matrix {
	t := heap{}.Matrix(m.Columns, m.Rows)
	t.Fill(m.Factor().T())
	return t
}

func inBF16(m Matrix) Matrix {
	m.Data = slices.Clone(m.Data)
	for i, x := range m.Data {
		fraction, exponent := math.Frexp(float64(x))
		m.Data[i] = float32(math.Ldexp(math.Round(fraction*256)/256, exponent))
	}
	return m
}

// byPanel packs each run of so many rows of the weights.
func byPanel[Panel any](weights Matrix, width int, pack func(some Matrix) Panel) (panels []Panel) {
	for first := 0; first < weights.Rows; first += width {
		panels = append(panels, pack(weights.RowRange(first, min(width, weights.Rows-first))))
	}
	return panels
}

func int8Panels(s *Set, weights Matrix) []Int8Panel {
	return byPanel(weights, s.Int8.PanelWidth(), func(some Matrix) Int8Panel {
		return s.Int8.Pack(make([]int8, s.Int8.PanelWidth()*Padded(some.Columns)), some)
	})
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

func TestAProductIsTheDefinitionInEveryLayoutAndIgnoresOtherRows(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		rng := rand.New(rand.NewPCG(1, 2))
		check := func(rows, inputs, outputs int) {
			x := randomMatrix(rng, rows, inputs, 1)
			weights := randomMatrix(rng, outputs, inputs, 0.3)
			bias := randomMatrix(rng, 1, outputs, 1)
			wanted := map[*Product]Matrix{
				&s.Float: linear(x, weights, bias),
				&s.BF16:  linear(inBF16(x), inBF16(weights), bias),
			}
			for p, want := range wanted {
				multiply := func(a Factor, rows int, b Factor) Matrix {
					c := randomMatrix(rng, rows, outputs, 1)
					p.Multiply(
						c,
						bias.Repeated(rows),
						p.Left(heap{}, a, rows, inputs),
						p.Right(heap{}, b, inputs, outputs),
						nil,
					)
					return c
				}
				got := multiply(x.Factor(), rows, weights.Factor().T())
				near(t, got.Data, want.Data, 1e-5)
				near(t, multiply(x.RowRange(rows-1, 1).Factor(), 1, weights.Factor().T()).Row(0), got.Row(rows-1), 0)
				near(t, multiply(transposed(x).Factor().T(), rows, transposed(weights).Factor()).Data, got.Data, 0)
			}
		}
		shapes(check)
		check(13, 130, 300) // which is too large to be read where it lies
	})
}

func TestTheMomentsOfAnIdleWeightNeverBecomeSubnormal(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		m := randomMatrix(rand.New(rand.NewPCG(1, 2)), 3, Group, 1)
		phi(m)
		step := AdamStep{Scale: 1, Keep: 1, Beta1: 0.5, Beta2: 0.5, Rate: 0.1, Epsilon: 1e-8}
		for range 200 {
			s.Adam(m.RowRange(0, 1), m.RowRange(1, 1), m.RowRange(2, 1), Zeros(1, Group), step)
			for _, moment := range slices.Concat(m.Row(1), m.Row(2)) {
				if moment != 0 && moment < 1e-32 {
					t.Fatalf("a moment is %g", moment)
				}
			}
		}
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
			for i, panel := range int8Panels(s, weights) {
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
			weights, bias := randomMatrix(rng, outputs, inputs, 1), randomMatrix(rng, 1, outputs, 1)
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
			for precision, p := range map[string]*Product{"fp32": &s.Float, "bf16": &s.BF16} {
				panels := byPanel(weights, p.PanelWidth(), func(some Matrix) Panels {
					return p.Pack(make([]float32, some.Rows*inputs), heap{}, some)
				})
				words := p.Left(heap{}, x.Factor(), rows, inputs)
				measure(precision, p.PanelWidth(), func(c Matrix, i int) {
					start := bias.ColumnRange(0, c.Columns).Repeated(rows)
					p.Multiply(c, start, words, panels[i], panels[(i+1)%len(panels)].Data)
				})
			}
			words := s.Int8.Words(inputs) + Group
			levels := Levels{Words: make([]uint32, rows*words), Stride: words, Steps: make([]float32, rows)}
			s.Int8.Quantize(levels, x)
			packed := int8Panels(s, weights)
			measure("int8", s.Int8.PanelWidth(), func(c Matrix, i int) {
				s.Int8.Multiply(c, bias.Data, levels, packed[i], packed[(i+1)%len(packed)].Levels)
			})
		}
	}
}

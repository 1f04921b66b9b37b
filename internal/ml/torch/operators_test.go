package torch

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// onFastPaths runs f in a scope with a GPU's code path on the CPU, and on a GPU if there is one.
func onFastPaths(t *testing.T, f func(t *testing.T, d Device)) {
	t.Helper()
	run := func(name string, d Device) {
		t.Run(name, func(t *testing.T) { do(t, func() { f(t, d) }) })
	}
	AsOnGPU(func() { run("as on a GPU", CPU) })
	if GPUs() > 0 {
		run("cuda", Device(1))
	}
}

// outcome returns f's output on a device, and its inputs' gradients under a random upstream one.
func outcome(d Device, f func([]Tensor) Tensor, shapes [][]int) []Tensor {
	var inputs []Tensor
	for i, shape := range shapes {
		inputs = append(inputs, trialInput(i, shape...).To(d).Track(true))
	}
	y := f(inputs).Float()
	y.Backward(trialInput(99, y.Shape()...).Shift(0.25).To(d))
	out := []Tensor{y}
	for _, x := range inputs {
		out = append(out, x.Grad())
	}
	return out
}

type operatorCase struct {
	shapes [][]int
	f      func(x []Tensor) Tensor
}

func operatorCases() map[string]operatorCase {
	const rows = 340
	seqs := func(x Tensor) Packing { return x.Device().Pack(0, 1, 8, 105, 308, rows) }
	cases := map[string]operatorCase{}
	cases["gelu"] = operatorCase{[][]int{{333, 111}}, func(x []Tensor) Tensor { return x[0].Scale(12).GELU() }}
	cases["no bias"] = operatorCase{[][]int{{7, 40}, {9, 20}}, func(x []Tensor) Tensor {
		return x[0].Narrow(1, 3, 20).Linear(x[1], Tensor{})
	}}
	for _, s := range [][3]int{{1, 1, 1}, {5, 3, 17}, {131, 300, 47}, {50, 530, 421}, {600, 64, 33}} {
		cases[fmt.Sprint("linear ", s)] = operatorCase{
			[][]int{{s[0], s[1]}, {s[2], s[1]}, {s[2]}}, func(x []Tensor) Tensor { return x[0].Linear(x[1], x[2]) },
		}
	}
	for _, width := range []int{5, 128, 768} {
		shapes := [][]int{{rows, width}, {rows, width}, {width}, {width}}
		cases[fmt.Sprint("residual ", width)] = operatorCase{shapes, func(x []Tensor) Tensor {
			return LayerNorm{x[2], x[3], 1e-5}.Residual(x[0], x[1], Dropout{})
		}}
		shapes = [][]int{{rows, 2 * width}, {1}}
		cases[fmt.Sprint("scale norm ", width)] = operatorCase{shapes, func(x []Tensor) Tensor {
			return x[0].Narrow(1, width, width).Shift(0.5).ScaleNorm(x[1])
		}}
	}
	for width, features := range map[int]int{5: 70, 48: 144, 64: 256} {
		qkv := slices.Repeat([][]int{{rows, 2 * width}}, 3)
		cases[fmt.Sprint("favor ", width)] = operatorCase{qkv, func(x []Tensor) Tensor {
			return FavorAttention{seqs(x[0]), 2, trialInput(7, features, width).To(x[0].Device())}.Apply(Cat(1, x...))
		}}
		for _, causal := range []bool{false, true} {
			// So small a rate drops nothing, but takes the path that dropout does.
			for _, rate := range []float64{0, 1e-12} {
				cases[fmt.Sprint("softmax ", width, causal, rate)] = operatorCase{qkv, func(x []Tensor) Tensor {
					return SoftmaxAttention{seqs(x[0]), 2, causal, Dropout{Rate: rate}}.Apply(Cat(1, x...).Scale(2))
				}}
			}
		}
	}
	return cases
}

func TestFastEqualsPlain(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		for name, c := range operatorCases() {
			var want []Tensor
			Plainly(func() { want = outcome(CPU, c.f, c.shapes) })
			for i, result := range outcome(d, c.f, c.shapes) {
				got := result.Values()
				for j, w := range want[i].Values() {
					if !(math.Abs(float64(got[j]-w)) <= 1e-4*max(1, math.Abs(float64(w))/10)) {
						t.Errorf("%s: result %d, element %d is %g, want %g", name, i, j, got[j], w)
						break
					}
				}
			}
			c.checkInBFloat16(t, name, d)
		}
	})
}

func (c operatorCase) checkInBFloat16(t *testing.T, name string, d Device) {
	var want, rounded []Tensor
	Plainly(func() { want = outcome(CPU, c.f, c.shapes) })
	WithBFloat16(true, func() { rounded = outcome(d, c.f, c.shapes) })
	for i, got := range rounded {
		if off := distance(got, want[i]); !(off < 0.03) {
			t.Errorf("%s in bfloat16: result %d is off by %g of its size", name, i, off)
		}
	}
}

func TestAProductInBFloat16IsThatOfTheRoundedFactors(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		x, w := noise(1, 131, 1031), noise(2, 70, 1031)
		var got Tensor
		WithBFloat16(true, func() { got = x.To(d).Linear(w.To(d), Tensor{}).BFloat16() })
		rounded := x.BFloat16().Float().Linear(w.BFloat16().Float(), Tensor{}).BFloat16()
		exact := x.Linear(w, Tensor{}).BFloat16()
		fromRounded, fromExact := distance(got, rounded), distance(got, exact)
		if !(fromRounded < fromExact/2) {
			t.Errorf("off by %g from the product of rounded factors, and by %g from the exact one",
				fromRounded, fromExact)
		}
	})
}

func TestDropout(t *testing.T) {
	check := func(t *testing.T, d Device) {
		const n = 200_000
		x := d.Zeros(n).Shift(1).Track(true)
		y := Dropout{0.25, 1}.Apply(x)
		y.Sum().Backward(Tensor{})
		a, b := y.Values(), Dropout{0.25, 2}.Apply(x).Values()
		if !slices.Equal(a, x.Grad().Values()) || !slices.Equal(a, Dropout{0.25, 1}.Apply(x).Values()) {
			t.Error("the gradient or a replay drops other elements")
		}
		var both, neighbours float64
		for i := 1; i < n; i++ {
			both += float64(a[i]*b[i]) / n
			neighbours += float64(a[i]*a[i-1]) / n
		}
		expectations := map[string]float64{"mean": y.Sum().Item() / n, "two seeds": both, "neighbours": neighbours}
		for name, got := range expectations {
			if math.Abs(got-1) > 0.01 {
				t.Errorf("%s: expectation %g, want 1", name, got)
			}
		}
	}
	onFastPaths(t, check)
	Plainly(func() { do(t, func() { check(t, CPU) }) })
}

func TestAttentionDropoutGradient(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		attention := SoftmaxAttention{Seqs: d.Pack(0, 3, 120), Heads: 2, Dropout: Dropout{0.3, 5}}
		x := noise(1, 120, 48).To(d).Track(true)
		direction := noise(2, 120, 48).To(d)
		upstream := noise(3, 120, 16).To(d)
		loss := func(x Tensor) Tensor { return attention.Apply(x).Mul(upstream).Sum() }
		loss(x).Backward(Tensor{})
		want := (loss(x.Add(direction.Scale(0.01))).Item() - loss(x.Sub(direction.Scale(0.01))).Item()) / 0.02
		if got := x.Grad().Mul(direction).Sum().Item(); math.Abs(got-want) > 2e-3 {
			t.Errorf("slope %g, by differences %g", got, want)
		}
	})
}

func TestPooling(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		seqs, x := d.Pack(0, 3, 4, 8), d.Floats([]float32{1, 5, 3, -7, -4, -2, -3, -7}, 8, 1)
		got := fmt.Sprint(seqs.Mean(x).Values(), seqs.Max(x).Values(), seqs.First(seqs.Reverse(x)).Values())
		if want := "[3 -7 -4] [5 -7 -2] [3 -7 -7]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestCountsLeaveOutViewsAndRepeatedIndices(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		var before, after Counts
		Counting(func() {
			before = Counted()
			x, seqs := d.Floats([]float32{1, 2, 3, 4}, 4, 1), d.Pack(0, 1, 4)
			x = Chain([]Tensor{x}, 3, func(_ int, x []Tensor) []Tensor {
				return []Tensor{seqs.Reverse(x[0].T().Reshape(4, 1))}
			})[0]
			if got := x.Values(); !slices.Equal(got, []float32{1, 4, 3, 2}) {
				t.Errorf("reversed three times: %v", got)
			}
			after = Counted()
		})
		got := Counts{after.Operators - before.Operators, after.Uploads - before.Uploads, after.Waits - before.Waits}
		want := Counts{Operators: 3, Uploads: 2, Waits: 1}
		if d != CPU {
			want.Operators++ // the copy back
		}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestMoreSequencesThanAGridHasTakeThePlainAttention(t *testing.T) {
	onFastPaths(t, func(t *testing.T, d Device) {
		offsets := make([]int64, mostInGrid+2)
		for i := range offsets {
			offsets[i] = int64(i)
		}
		// A lone row attends only to itself.
		qkv := noise(1, mostInGrid+1, 24).To(d)
		got := SoftmaxAttention{Seqs: d.Pack(offsets...), Heads: 1}.Apply(qkv)
		if off := distance(got, qkv.Narrow(1, 16, 8)); !(off < 1e-3) {
			t.Errorf("it is off by %g", off)
		}
	})
}

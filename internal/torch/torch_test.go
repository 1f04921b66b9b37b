package torch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

func do(t testing.TB, f func()) {
	t.Helper()
	if err := Do(func() error { f(); return nil }); err != nil {
		t.Fatal(err)
	}
}

func noise(seed uint64, shape ...int) Tensor { return CPU.Uniform(seed, shape...).Shift(-0.5).Scale(2) }

// outcome returns f's output, and its inputs' gradients under a random upstream one.
func outcome(f func([]Tensor) Tensor, inputs []Tensor) [][]float32 {
	tracked := make([]Tensor, len(inputs))
	for i, x := range inputs {
		tracked[i] = x.Detach().Track(true)
	}
	y := f(tracked)
	y.Backward(noise(99, y.Shape()...))
	out := [][]float32{y.Values()}
	for _, x := range tracked {
		out = append(out, x.Grad().Values())
	}
	return out
}

func TestFusedEqualsPlain(t *testing.T) {
	seqs := Packing{0, 1, 8, 105, 308, 340}
	type testCase struct {
		shapes [][]int
		f      func(x []Tensor) Tensor
	}
	cases := map[string]testCase{
		"gelu":    {[][]int{{333, 111}}, func(x []Tensor) Tensor { return x[0].Scale(12).GELU() }},
		"no bias": {[][]int{{7, 40}, {9, 20}}, func(x []Tensor) Tensor { return x[0].Narrow(1, 3, 20).Linear(x[1], Tensor{}) }},
	}
	for _, s := range [][3]int{{1, 1, 1}, {5, 3, 17}, {131, 300, 47}, {50, 530, 421}, {600, 64, 33}} {
		cases[fmt.Sprint("linear ", s)] = testCase{
			[][]int{{s[0], s[1]}, {s[2], s[1]}, {s[2]}}, func(x []Tensor) Tensor { return x[0].Linear(x[1], x[2]) },
		}
	}
	for _, width := range []int{5, 64} {
		qkv := [][]int{{seqs.Rows(), 3 * 2 * width}}
		cases[fmt.Sprint("favor ", width)] = testCase{qkv, func(x []Tensor) Tensor { return FavorAttention(x[0], seqs, 2, noise(7, 70, width)) }}
		for _, causal := range []bool{false, true} {
			cases[fmt.Sprint("softmax ", width, causal)] = testCase{qkv, func(x []Tensor) Tensor {
				return SoftmaxAttention(x[0].Scale(2), seqs, 2, causal, 0, 0)
			}}
		}
	}
	for name, c := range cases {
		do(t, func() {
			var inputs []Tensor
			for i, shape := range c.shapes {
				inputs = append(inputs, noise(uint64(i), shape...))
			}
			var want [][]float32
			Plainly(func() { want = outcome(c.f, inputs) })
			for i, got := range outcome(c.f, inputs) {
				for j := range want[i] {
					if !(math.Abs(float64(got[j]-want[i][j])) <= 1e-4) {
						t.Errorf("%s: result %d, element %d is %g, want %g", name, i, j, got[j], want[i][j])
						break
					}
				}
			}
		})
	}
}

func TestEveryInstructionSet(t *testing.T) {
	for _, set := range []string{"default", "avx2"} {
		cmd := exec.Command(os.Args[0], "-test.run=TestFusedEqualsPlain|Dropout")
		cmd.Env = append(os.Environ(), "ATEN_CPU_CAPABILITY="+set)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", set, err, out)
		}
	}
}

func TestARowHasTheSameBitsInAnyBatch(t *testing.T) {
	do(t, func() {
		x, w, b := noise(1, 500, 300), noise(2, 70, 300), noise(3, 70)
		if !slices.Equal(x.Linear(w, b).Narrow(0, 123, 1).Values(), x.Narrow(0, 123, 1).Linear(w, b).Values()) {
			t.Error("a row's product depends on the other rows")
		}
	})
}

func TestInt8(t *testing.T) {
	for _, s := range [][3]int{{1, 1, 1}, {7, 30, 70}, {203, 768, 130}} {
		do(t, func() {
			x, w, b := noise(1, s[0], s[1]).Mul(noise(4, s[0], 1)), noise(2, s[2], s[1]), noise(3, s[2])
			got, exact := x.LinearInt8(Quantize(w), b), x.Linear(w, b)
			var plain Tensor
			Plainly(func() { plain = x.LinearInt8(Quantize(w), b) })
			miss := func(want Tensor) float64 {
				return math.Sqrt(got.Sub(want).Square().Sum().Item() / want.Square().Sum().Item())
			}
			// Two roundings of uniform values to 255 levels give a relative error of √2/254.
			if !(miss(plain) < 1e-6 && miss(exact) < 0.007) {
				t.Errorf("%v: off by %g from the plain version, and by %g from float32", s, miss(plain), miss(exact))
			}
			if last := s[0] - 1; !slices.Equal(got.Narrow(0, last, 1).Values(), x.Narrow(0, last, 1).LinearInt8(Quantize(w), b).Values()) {
				t.Errorf("%v: a row's product depends on the other rows", s)
			}
		})
	}
}

func TestDropout(t *testing.T) {
	check := func() {
		const n = 200_000
		x := CPU.Zeros(n).Shift(1).Track(true)
		y := x.Dropout(0.25, 1)
		y.Sum().Backward(Tensor{})
		a, b := y.Values(), x.Dropout(0.25, 2).Values()
		if !slices.Equal(a, x.Grad().Values()) || !slices.Equal(a, x.Dropout(0.25, 1).Values()) {
			t.Error("the gradient or a replay drops other elements")
		}
		var both, neighbours float64
		for i := 1; i < n; i++ {
			both += float64(a[i]*b[i]) / n
			neighbours += float64(a[i]*a[i-1]) / n
		}
		for name, got := range map[string]float64{"mean": y.Sum().Item() / n, "two seeds": both, "neighbours": neighbours} {
			if math.Abs(got-1) > 0.01 {
				t.Errorf("%s: expectation %g, want 1", name, got)
			}
		}
	}
	do(t, check)
	Plainly(func() { do(t, check) })
}

func TestAttentionDropoutGradient(t *testing.T) {
	do(t, func() {
		seqs := Packing{0, 3, 120}
		x, direction, upstream := noise(1, 120, 24).Track(true), noise(2, 120, 24), noise(3, 120, 8)
		loss := func(x Tensor) Tensor { return SoftmaxAttention(x, seqs, 2, false, 0.3, 5).Mul(upstream).Sum() }
		loss(x).Backward(Tensor{})
		want := (loss(x.Add(direction.Scale(0.01))).Item() - loss(x.Sub(direction.Scale(0.01))).Item()) / 0.02
		if got := x.Grad().Mul(direction).Sum().Item(); math.Abs(got-want) > 2e-3 {
			t.Errorf("slope %g, by differences %g", got, want)
		}
	})
}

func TestPooling(t *testing.T) {
	do(t, func() {
		seqs, x := Packing{0, 3, 4, 8}, CPU.Floats([]float32{1, 5, 3, -7, -4, -2, -3, -7}, 8, 1)
		got := fmt.Sprint(seqs.Mean(x).Values(), seqs.Max(x).Values(), seqs.First(seqs.Reverse(x)).Values())
		if want := "[3 -7 -4] [5 -7 -2] [3 -7 -7]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestErrorsComeBackOnEveryGoroutine(t *testing.T) {
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for range 50 {
				err := Do(func() error { CPU.Zeros(2).Add(CPU.Zeros(3 + i)); return nil })
				if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("(%d)", 3+i)) {
					t.Errorf("got %v, want a shape error about size %d", err, 3+i)
				}
			}
		})
	}
	group.Wait()
}

func TestOutOfMemoryIsAnError(t *testing.T) {
	for d := range Device(1 + GPUs()) {
		if err := Do(func() error { d.Zeros(1<<25, 1<<25); return nil }); !errors.Is(err, ErrOutOfMemory) {
			t.Errorf("%v: got %v", d, err)
		}
	}
}

func TestOnlyAGPUHasAPeakOfMemory(t *testing.T) {
	const floats = 1 << 22
	for d := range Device(1 + GPUs()) {
		do(t, func() { d.Zeros(floats) })
		if peak, err := d.PeakMemory(); (err != nil) != (d == CPU) || d != CPU && peak < 4*floats {
			t.Errorf("%v: got %d, %v", d, peak, err)
		}
	}
}

func TestParseDevice(t *testing.T) {
	for _, name := range []string{"gpu", "cuda:-1", "cuda:x", fmt.Sprint("cuda:", GPUs())} {
		if d, err := ParseDevice(name); err == nil {
			t.Errorf("%s gave %v", name, d)
		}
	}
	if d, err := ParseDevice("auto"); err != nil || (d == CPU) != (GPUs() == 0) {
		t.Errorf("auto gave %v, %v", d, err)
	}
}

func TestPoolCloses(t *testing.T) {
	pool, released := NewPool(2), 0
	pool.Close(func() { released++ })
	pool.Close(func() { released++ })
	if err := pool.Do(context.Background(), func() error { return nil }); !errors.Is(err, ErrClosed) || released != 1 {
		t.Errorf("got %v after %d releases", err, released)
	}
}

// BenchmarkLinear runs a BERT-base layer's widest product, forward and backward, beside libtorch's own.
func BenchmarkLinear(b *testing.B) {
	const m, k, n = 1024, 768, 3072
	run := func(b *testing.B) {
		do(b, func() {
			x, w, dy := noise(1, m, k).Track(true), noise(2, n, k).Track(true), noise(3, m, n)
			for b.Loop() {
				do(b, func() { x.Linear(w, Tensor{}).Backward(dy); x.DropGrad(); w.DropGrad() })
			}
		})
		b.ReportMetric(6e-9*m*k*n*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
	}
	b.Run("fused", run)
	Plainly(func() { b.Run("libtorch", run) })
}

package torch

import (
	"context"
	"errors"
	"fmt"
	"math"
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
	bfloat16 := false
	run := func(b *testing.B) {
		do(b, func() {
			x, w, dy := noise(1, m, k).Track(true), noise(2, n, k).Track(true), noise(3, m, n)
			for b.Loop() {
				do(b, func() {
					WithBFloat16(bfloat16, func() { x.Linear(w, Tensor{}).Float().Backward(dy) })
					x.DropGrad()
					w.DropGrad()
				})
			}
		})
		b.ReportMetric(6e-9*m*k*n*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
	}
	b.Run("fused", run)
	bfloat16 = true
	b.Run("fused in bfloat16", run)
	AsOnGPU(func() { b.Run("libtorch in bfloat16", run) })
	bfloat16 = false
	Plainly(func() { b.Run("libtorch", run) })
}

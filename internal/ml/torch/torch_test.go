package torch

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/edscore-go/edscore/internal/ml"
)

func do(t testing.TB, f func()) {
	t.Helper()
	if err := Do(func() error { f(); return nil }); err != nil {
		t.Fatal(err)
	}
}

func noise(seed uint64, shape ...int) Tensor { return CPU.Uniform(seed, shape...).Shift(-0.5).Scale(2) }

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
		if err := Do(func() error { d.Zeros(1<<25, 1<<25); return nil }); !errors.Is(err, ml.ErrOutOfMemory) {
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
	pool := NewPool(CPU, ml.FP32, 2)
	pool.Close()
	pool.Close()
	if err := pool.Do(t.Context(), func(ml.Backend) {}); !errors.Is(err, ml.ErrClosed) {
		t.Errorf("got %v", err)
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

func TestWaitingForCoresIsSummedOverThreads(t *testing.T) {
	threads := fstest.MapFS{
		"7/schedstat": {Data: []byte("900 20 3\n")},
		"8/schedstat": {Data: []byte("5 1000000 1\n")},
		"9/status":    {},
	}
	if got := timeWaitedForCores(threads); got != 1000020 {
		t.Errorf("got %d ns", got)
	}
}

func TestSleepingThreadsGiveTheSameSums(t *testing.T) {
	do(t, func() {
		x := noise(1, 1000, 1000)
		spinning := x.Sum().Item()
		var load LoadWatcher
		load.setSleeping(true)
		sleeping := x.Sum().Item()
		load.Stop()
		if sleeping != spinning {
			t.Errorf("%v while the threads sleep, and %v while they spin", sleeping, spinning)
		}
	})
}

package torch

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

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

func TestPoolCloses(t *testing.T) {
	pool := CPU.NewDevice(ml.Options{Workers: 2})
	pool.Close()
	pool.Close()
	if err := pool.Do(t.Context(), func(ml.Backend) {}); !errors.Is(err, ml.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

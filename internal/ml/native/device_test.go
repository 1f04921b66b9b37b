package native

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/mltest"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

func TestNoMoreThreadsComputeThanTheDeviceHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		device := New(kernel.Best(), ml.Options{Threads: 3})
		defer device.Close()
		var mutex sync.Mutex
		var busy, most, items int
		change := func(threads, done int) {
			mutex.Lock()
			defer mutex.Unlock()
			busy += threads
			items += done
			most = max(most, busy)
		}
		call := func() {
			mltest.Do(t, device, func(b ml.Backend) {
				b.(*backend).split(100, 100*leastShare, func(first, end int) {
					change(1, 0)
					time.Sleep(time.Second)
					change(-1, end-first)
				})
			})
		}
		for _, callers := range []int{1, 2, 10} {
			most, items = 0, 0
			var group sync.WaitGroup
			for range callers {
				group.Go(call)
			}
			group.Wait()
			synctest.Wait() // for the helpers to leave
			if most != 3 || items != 100*callers {
				t.Errorf("%d callers: %d threads at once did %d items", callers, most, items)
			}
		}
	})
}

func TestTheDefaultIsGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if got := New(kernel.Best(), ml.Options{}).Runtime().Threads; got != 7 {
		t.Errorf("got %d threads", got)
	}
}

func TestAPanicOnAHelperIsAnError(t *testing.T) {
	device := New(kernel.Best(), ml.Options{Threads: 4})
	defer device.Close()
	err := device.Do(t.Context(), func(b ml.Backend) {
		b.(*backend).split(32, 32*leastShare, func(int, int) { panic("a fault") })
	})
	if err == nil || !strings.Contains(err.Error(), "a fault") {
		t.Errorf("got %v", err)
	}
}

func TestAnIndexBeyondATableIsAnError(t *testing.T) {
	device := New(kernel.Best(), ml.Options{})
	defer device.Close()
	table := device.Weight(make([]float32, 6), []int{3, 2}, false)
	err := device.Do(t.Context(), func(b ml.Backend) { table.Rows(b.Ints([]int64{3})) })
	if err == nil || !strings.Contains(err.Error(), "no row 3") {
		t.Errorf("got %v", err)
	}
}

func TestAChainNeedsNoMoreMemoryForMoreSteps(t *testing.T) {
	held := func(steps int) int {
		b := newBackend(kernel.Best(), newThreads(1))
		x := b.Floats(slices.Repeat([]float32{1}, 64), 4, 16)
		sum := b.Chain([]ml.Tensor{x}, steps, func(_ int, state []ml.Tensor) []ml.Tensor {
			return []ml.Tensor{state[0].Add(x).Add(x)}
		})
		if got := sum[0].Values()[63]; got != float32(1+2*steps) {
			t.Errorf("got %g after %d steps", got, steps)
		}
		return b.arena.size()
	}
	if few, many := held(4), held(400); few != many {
		t.Errorf("%d floats for 4 steps, and %d for 400", few, many)
	}
}

func TestActivationsAreReusedAndThenGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		device := New(kernel.Best(), ml.Options{})
		defer device.Close()
		input := make([]float32, 300*400)
		call := func() (used *backend) {
			mltest.Do(t, device, func(b ml.Backend) {
				x := b.Floats(input, 300, 400)
				x.Add(x).Add(x)
				used = b.(*backend)
			})
			return used
		}
		first := call()
		mappings := func() int {
			device.spares.mutex.Lock()
			defer device.spares.mutex.Unlock()
			return len(first.arena.mapped)
		}
		time.Sleep(idleTime - time.Second)
		if second := call(); second != first || mappings() != 1 {
			t.Errorf("the second call had other memory, or left %d mappings", mappings())
		}
		time.Sleep(idleTime + time.Second)
		synctest.Wait()
		if mappings() != 0 {
			t.Error("an idle device still holds its activations")
		}
	})
}

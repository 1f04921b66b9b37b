package sciedbert

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitingCallsShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		b := newBatcher(1, func(_ context.Context, readings []reading) error {
			sizes = append(sizes, len(readings))
			time.Sleep(time.Second)
			for i, r := range readings {
				readings[i].logits = []float64{-r.logits[0]}
			}
			return nil
		})
		var callers sync.WaitGroup
		start := time.Now()
		for i := range 11 {
			callers.Go(func() {
				own := []reading{{logits: []float64{float64(i)}}}
				if err := b.do(t.Context(), own); err != nil || own[0].logits[0] != -float64(i) {
					t.Errorf("caller %d got %v, %v", i, own[0].logits, err)
				}
				if waited := time.Since(start); i == 0 && waited != time.Second {
					t.Errorf("a lone call of one second took %v", waited)
				}
			})
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		if err := b.do(impatient, []reading{{logits: []float64{0}}}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that timed out in the middle of its batch gave %v", err)
		}
		callers.Wait()
		b.stop()
		synctest.Wait()
		if err := b.do(t.Context(), nil); !slices.Equal(sizes, []int{1, 11}) || !errors.Is(err, ErrClosed) {
			t.Errorf("batches of %v, and after stopping %v", sizes, err)
		}
	})
}

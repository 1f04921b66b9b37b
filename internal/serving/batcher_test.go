package serving

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
)

func TestWaitingCallsShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		b := NewBatcher(1, func(_ context.Context, rows []int) error {
			sizes = append(sizes, len(rows))
			time.Sleep(time.Second)
			for i, r := range rows {
				rows[i] = -r
			}
			return nil
		})
		var callers sync.WaitGroup
		start := time.Now()
		for i := range 11 {
			callers.Go(func() {
				own := []int{i}
				if err := b.Do(t.Context(), own); err != nil || own[0] != -i {
					t.Errorf("caller %d got %v, %v", i, own, err)
				}
				if waited := time.Since(start); i == 0 && waited != time.Second {
					t.Errorf("a lone call of one second took %v", waited)
				}
			})
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
		defer cancel()
		if err := b.Do(impatient, []int{0}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that timed out in the middle of its batch gave %v", err)
		}
		callers.Wait()
		b.Stop()
		synctest.Wait()
		if err := b.Do(t.Context(), nil); !slices.Equal(sizes, []int{1, 11}) || !errors.Is(err, ml.ErrClosed) {
			t.Errorf("batches of %v, and after stopping %v", sizes, err)
		}
	})
}

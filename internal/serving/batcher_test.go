package serving

import (
	"context"
	"errors"
	"fmt"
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

// heldBatcher has one worker, which records each batch and then waits for a value. Even and odd rows have a key each.
func heldBatcher() (b *Batcher[int], batches *[][]int, release chan struct{}) {
	batches = new([][]int)
	release = make(chan struct{})
	b = NewBatcher(1, func(_ context.Context, rows []int) error {
		*batches = append(*batches, rows)
		<-release
		return nil
	})
	b.Key = func(row int) int { return row % 2 }
	return b, batches, release
}

// begin makes a call of one row, and returns once that is waiting.
func begin(ctx context.Context, b *Batcher[int], row int) <-chan error {
	done := make(chan error, 1)
	go func() { done <- b.Do(ctx, []int{row}) }()
	synctest.Wait()
	return done
}

func TestTheOldestCallGoesFirstWithTheOthersOfItsKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, batches, release := heldBatcher()
		defer b.Stop()
		for row := range 6 {
			begin(t.Context(), b, row)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		gone := begin(cancelled, b, 7)
		cancel()
		if err := <-gone; !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call got %v", err)
		}
		close(release)
		synctest.Wait()
		if got := fmt.Sprint(*batches); got != "[[0] [1 3 5] [2 4]]" {
			t.Errorf("the batches are %s", got)
		}
	})
}

func TestStopRefusesWaitingCallsAndFinishesTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, _, release := heldBatcher()
		running := begin(t.Context(), b, 0)
		waiting := begin(t.Context(), b, 1)
		b.Stop()
		if err := <-waiting; !errors.Is(err, ml.ErrClosed) {
			t.Errorf("a waiting call got %v", err)
		}
		close(release)
		if err := <-running; err != nil {
			t.Errorf("a running call got %v", err)
		}
	})
}

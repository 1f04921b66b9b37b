package tabular

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"testing"
	"testing/synctest"
	"time"
)

// trickle yields the numbers from 0 up to n, one a second, and then any error.
func trickle(n int, last error) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := range n {
			time.Sleep(time.Second)
			if !yield(i, nil) {
				return
			}
		}
		if last != nil {
			yield(0, last)
		}
	}
}

func TestBatches(t *testing.T) {
	for _, c := range []struct {
		prompt bool
		work   time.Duration
		last   error
		want   string
	}{
		{false, 0, nil, "[0 1 2][3 4]"},
		{false, 0, errors.New("bad row"), "[0 1 2][3 4]bad row"},
		{true, 0, nil, "[0][1][2][3][4]"},
		{true, time.Minute, nil, "[0][1 2 3][4]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := ""
			for batch, err := range Batches(t.Context(), trickle(5, c.last), 3, c.prompt) {
				if err != nil {
					got += err.Error()
				} else {
					got += fmt.Sprint(batch)
				}
				time.Sleep(c.work)
				synctest.Wait()
			}
			if got != c.want {
				t.Errorf("%+v: got %s", c, got)
			}
		})
	}
}

func TestCancellingEndsTheWaitForARow(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	silent := func(func(int, error) bool) {
		cancel()
		<-t.Context().Done()
	}
	var last error
	for _, err := range Batches(ctx, silent, 3, true) {
		last = err
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("the error is %v", last)
	}
}

package ml

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/panics"
)

// cramped runs its calls in turn, and cancels the rest after the first if it has a cancel.
type cramped struct{ cancel func() }

func (c cramped) Do(ctx context.Context, f func(Backend)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.cancel != nil {
		defer c.cancel()
	}
	return panics.Catch(func() error { f(nil); return nil })
}

func (cramped) Workers() int     { return 1 }
func (cramped) PartSize(int) int { return 0 }

func TestPartsAreHalvedAndStopWhenCancelled(t *testing.T) {
	var done [][2]int
	predict := func(ctx context.Context, r Runner, partSize, room int) error {
		done = nil
		return InParts(ctx, r, 10, partSize, func(int) int { return 10 }, func(_ Backend, start, end int) {
			if end-start > room {
				panics.Fail("scoring: %w", ErrOutOfMemory)
			}
			done = append(done, [2]int{start, end})
		})
	}
	if err := predict(t.Context(), cramped{}, 100, 6); err != nil || !slices.Equal(done, [][2]int{{0, 5}, {5, 10}}) {
		t.Errorf("got %v, %v", done, err)
	}
	if err := predict(t.Context(), cramped{}, 100, 0); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("with no room at all: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := predict(ctx, cramped{cancel}, 30, 10); !errors.Is(err, context.Canceled) || len(done) != 1 {
		t.Errorf("got %v after the parts %v", err, done)
	}
}

// Package progress lets slow work say how far it is, to whoever put a [Board] in its context.
package progress

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Board has the phases that are under way. The zero value is ready to use.
type Board struct {
	mu     sync.Mutex
	phases []*Phase
}

type boardKey struct{}

// With returns a context whose phases go on the board.
func With(ctx context.Context, board *Board) context.Context {
	return context.WithValue(ctx, boardKey{}, board)
}

// Phase is a piece of work that may take long.
type Phase struct {
	board      *Board
	name, unit string
	began      time.Time
	count      atomic.Int64
}

// Begin starts a phase, such as "reading the log", that counts a unit, such as "rows".
// One that counts nothing has no unit.
func Begin(ctx context.Context, name, unit string) *Phase {
	board, ok := ctx.Value(boardKey{}).(*Board)
	if !ok {
		board = &Board{}
	}
	p := &Phase{board: board, name: name, unit: unit, began: time.Now()}
	board.mu.Lock()
	defer board.mu.Unlock()
	board.phases = append(board.phases, p)
	return p
}

// Add counts more units as done.
func (p *Phase) Add(units int) { p.count.Add(int64(units)) }

// End takes the phase off its board.
func (p *Phase) End() {
	p.board.mu.Lock()
	defer p.board.mu.Unlock()
	p.board.phases = slices.DeleteFunc(p.board.phases, func(other *Phase) bool { return other == p })
}

// Status describes the latest phase that has lasted for at least some time. It is empty if there is none.
func (b *Board) Status(least time.Duration) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range slices.Backward(b.phases) {
		lasted := time.Since(p.began)
		switch {
		case lasted < least:
			continue
		case p.unit == "":
			return fmt.Sprintf("%s: %s", p.name, lasted.Round(time.Second))
		default:
			return fmt.Sprintf("%s: %d %s in %s", p.name, p.count.Load(), p.unit, lasted.Round(time.Second))
		}
	}
	return ""
}

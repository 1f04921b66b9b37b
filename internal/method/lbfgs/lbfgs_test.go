package lbfgs

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/panics"
)

// bowl has its minimum where each x[j] is j. It is much steeper in some directions, so a search takes many steps.
func bowl(x, gradient []float64) (total float64) {
	for j := range x {
		steepness := float64(1 + j*j)
		distance := x[j] - float64(j)
		total += steepness * distance * distance / 2
		gradient[j] = steepness * distance
	}
	return total
}

func TestMinimizeFindsTheMinimum(t *testing.T) {
	got := Minimize(bowl, make([]float64, 5), Settings{MaxIterations: 100, GradientThreshold: 1e-8})
	if !floats.EqualApprox(got, []float64{0, 1, 2, 3, 4}, 1e-6) {
		t.Errorf("got %v", got)
	}
}

func TestDoneEndsTheSearchPartWay(t *testing.T) {
	const stopAt = 5
	done := make(chan struct{})
	calls := 0
	counted := func(x, gradient []float64) float64 {
		calls++
		if calls == stopAt {
			close(done)
		}
		return bowl(x, gradient)
	}
	Minimize(counted, make([]float64, 50), Settings{MaxIterations: 1000, Done: done})
	if calls != stopAt {
		t.Errorf("the loss was computed %d times, and the search was stopped after %d", calls, stopAt)
	}
}

func TestAPanicInTheLossReachesTheCaller(t *testing.T) {
	err := panics.Catch(func() error {
		Minimize(func(_, _ []float64) float64 { panic("a fault") }, []float64{1}, Settings{MaxIterations: 10})
		return nil
	})
	if !strings.Contains(fmt.Sprint(err), "a fault") {
		t.Errorf("got %v", err)
	}
}

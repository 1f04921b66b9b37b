package cluster

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/edscore-go/edscore/internal/lists"
)

// onALine has things that are alike as far as their places are near. The first so many are candidates.
func onALine(places []float64, candidates int) Likeness {
	l := Likeness{Weights: slices.Repeat([]float64{1}, len(places))}
	for _, from := range places[:candidates] {
		l.Rows = append(
			l.Rows,
			lists.Map(places, func(to float64) float32 { return float32(math.Exp(-math.Abs(to - from))) }),
		)
	}
	return l
}

func TestDivideFindsEachBunchAndItsMiddle(t *testing.T) {
	got := onALine([]float64{0, 0.1, 0.2, 5, 5.1, 5.2, 9, 0.1}, 7).Divide(3)
	want := []Group{{1, []int{0, 1, 2, 7}}, {4, []int{3, 4, 5}}, {6, []int{6}}}
	slices.SortFunc(got, func(a, b Group) int { return a.Typical - b.Typical })
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := onALine([]float64{1, 1, 1}, 3).Divide(9); len(got) != 3 {
		t.Errorf("three things that are the same make %v", got)
	}
}

func TestCoverPassesOverWhatIsCoveredAndFavoursWeight(t *testing.T) {
	l := onALine([]float64{0, 0, 0, 5, 5, 9}, 6)
	if got := l.Cover(2, l.Rows[0]); !slices.Equal(got, []int{3, 5}) {
		t.Errorf("beside the first it chooses %v", got)
	}
	l.Weights[5] = 10
	if got := l.Cover(1, nil); !slices.Equal(got, []int{5}) {
		t.Errorf("it chooses %v before the heaviest", got)
	}
}

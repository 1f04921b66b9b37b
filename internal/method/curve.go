package method

import (
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
)

// Rung is one fit on the way up a learning curve: a share of the labels, and which draw of those it is.
type Rung struct {
	Share float64
	Draw  int
}

// Rungs returns those below a model that learns a target from so many units.
//
// Many labels take long to fit, so their rungs are further apart. Few labels depend much on the draw, so they are drawn
// several times.
func Rungs(units int) (rungs []Rung) {
	const (
		mostSteps   = 3
		fewestUnits = 5
		manyUnits   = 300
		drawsOfFew  = 3
	)
	step, draws := 2.0, drawsOfFew
	if units > manyUnits {
		step, draws = 4, 1
	}
	share := 1 / step
	for range mostSteps {
		for draw := 0; draw < draws && share*float64(units) >= fewestUnits; draw++ {
			rungs = append(rungs, Rung{Share: share, Draw: draw})
		}
		share /= step
	}
	return rungs
}

// Keep returns the set of the units that the rung learns from, of some that may repeat. They are chosen by a hash, so
// within one draw a lower rung has some of a higher one's.
func (r Rung) Keep(s Splitter, units []string) map[string]bool {
	order := s.Order(fmt.Sprint("curve ", r.Draw), slices.Values(units))
	kept := map[string]bool{}
	for _, unit := range order[:int(math.Ceil(r.Share*float64(len(order))))] {
		kept[unit] = true
	}
	return kept
}

// Describe returns a method at the rung, as a table of held-out cases lists it.
func (r Rung) Describe(of string) heldout.Method {
	name := fmt.Sprintf("%s with %g of the labels, draw %d", of, r.Share, r.Draw+1)
	return heldout.Method{Name: name, Role: heldout.Fewer, Of: of, Share: r.Share}
}

// Unaided describes the model as it is without the work that has no labels.
var Unaided = heldout.Method{Name: "model without unlabelled work", Role: heldout.Unaided}

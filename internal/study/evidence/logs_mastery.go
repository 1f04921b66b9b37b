package evidence

import (
	"math"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
)

// MasteryBand is the masteries that lie from Low to High, with the share of the later answers that were right.
type MasteryBand struct {
	Low, High      float64
	Count          int
	Mastery, Later float64
}

// MasteryBands returns each fifth of the scale that has a mastery in it.
func (o *Outcome) MasteryBands() (bands []MasteryBand) {
	const count = 5
	members := lists.GroupBy(o.Mastery, func(c heldout.Case) int { return min(int(count*prediction(c)), count-1) })
	for i := range count {
		if own := members[i]; len(own) > 0 {
			bands = append(bands, MasteryBand{
				Low:     float64(i) / count,
				High:    float64(i+1) / count,
				Count:   len(own),
				Mastery: meanOf(own, prediction),
				Later:   meanOf(own, trueScore),
			})
		}
	}
	return bands
}

// MasteryError is the root mean square of how far a method's masteries lay from the later answers.
func (o *Outcome) MasteryError(method Method) float64 {
	return math.Sqrt(meanOf(o.Mastery, func(c heldout.Case) float64 {
		miss := c.By[method].Value - c.Truth.Value
		return miss * miss
	}))
}

func (o *Outcome) masteryRows(item string) []Row {
	if len(o.Mastery) == 0 {
		return nil
	}
	return lists.Map([]Method{Model, heldout.ShareRight}, func(method Method) Row {
		return newRow(method, item, All, "mastery_rmse", o.MasteryError(method))
	})
}

// Package cluster divides points into groups.
package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/stats"
)

// Group is the index of the point nearest to a group's centre, and the number of its points.
type Group struct{ Central, Size int }

// Divide returns k groups of about equal weight, or one for each point if those are fewer. With nil weights all
// points weigh the same. The same arguments give the same groups.
//
// It cuts the points in two across their principal component, and then each half in turn. So the central points are
// a stratified sample. Those of k-means would include too many outliers.
func Divide(points [][]float64, weights []float64, k int) []Group {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(points))
	}
	all := weightedPoints{points: points, weights: weights}
	return all.divide(stats.Indexes(len(points)), min(k, len(points)))
}

type weightedPoints struct {
	points  [][]float64
	weights []float64
}

// divide makes k groups of the points whose indexes are members. It reorders members.
func (c weightedPoints) divide(members []int, k int) []Group {
	if k == 0 {
		return nil
	}
	offsets := c.offsets(members)
	byDistance := func(a, b int) int { return cmp.Compare(floats.Norm(offsets[a], 2), floats.Norm(offsets[b], 2)) }
	if k == 1 {
		return []Group{{Central: slices.MinFunc(members, byDistance), Size: len(members)}}
	}
	farthest := slices.MaxFunc(members, byDistance)
	direction := principal(members, offsets, offsets[farthest])
	projections := map[int]float64{}
	totalWeight := 0.0
	for _, i := range members {
		projections[i] = floats.Dot(offsets[i], direction)
		totalWeight += c.weights[i]
	}
	slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(projections[a], projections[b]) })

	// The first half gets its share of the weight, and each half at least a point for each of its groups.
	half := k / 2
	wanted := totalWeight * float64(half) / float64(k)
	cut := 0
	for cut < len(members) && wanted > c.weights[members[cut]]/2 {
		wanted -= c.weights[members[cut]]
		cut++
	}
	cut = min(max(cut, half), len(members)-(k-half))
	return append(c.divide(members[:cut], half), c.divide(members[cut:], k-half)...)
}

// offsets returns each member less their weighted mean.
func (c weightedPoints) offsets(members []int) map[int][]float64 {
	const minWeight = 1e-9
	mean := make([]float64, len(c.points[0]))
	total := 0.0
	for _, i := range members {
		floats.AddScaled(mean, c.weights[i]+minWeight, c.points[i])
		total += c.weights[i] + minWeight
	}
	offsets := map[int][]float64{}
	for _, i := range members {
		offsets[i] = floats.AddScaledTo(make([]float64, len(mean)), c.points[i], -1/total, mean)
	}
	return offsets
}

// principal finds roughly the direction in which some offsets vary most, by power iteration from a first guess.
func principal(members []int, offsets map[int][]float64, direction []float64) []float64 {
	const rounds = 8
	for range rounds {
		next := make([]float64, len(direction))
		for _, i := range members {
			floats.AddScaled(next, floats.Dot(offsets[i], direction), offsets[i])
		}
		floats.Scale(1/max(floats.Norm(next, 2), 1e-300), next)
		direction = next
	}
	return direction
}

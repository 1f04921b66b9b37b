// Package cluster divides points into groups.
package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Group is the index of the point nearest to a group's centre, and the number of its points.
type Group struct{ Central, Size int }

// Divide returns k groups of about equal weight, or one for each point if those are fewer. It cuts the points in two
// across their principal direction, and then each half in turn. So the central points are a stratified sample, where those of
// k-means would have too many odd ones. With nil weights all points weigh the same. The same arguments give the same groups.
func Divide(points [][]float64, weights []float64, k int) []Group {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(points))
	}
	members := make([]int, len(points))
	for i := range members {
		members[i] = i
	}
	return cloud{points, weights}.divide(members, min(k, len(points)))
}

type cloud struct {
	points  [][]float64
	weights []float64
}

func (c cloud) divide(members []int, k int) []Group {
	if k == 0 {
		return nil
	}
	offsets := c.offsets(members)
	byLength := func(a, b int) int { return cmp.Compare(floats.Norm(offsets[a], 2), floats.Norm(offsets[b], 2)) }
	if k == 1 {
		return []Group{{Central: slices.MinFunc(members, byLength), Size: len(members)}}
	}
	direction, places := principal(members, offsets, offsets[slices.MaxFunc(members, byLength)]), map[int]float64{}
	total := 0.0
	for _, i := range members {
		places[i] = floats.Dot(offsets[i], direction)
		total += c.weights[i]
	}
	slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(places[a], places[b]) })

	// The first half gets its share of the weight, and each half at least a point for each of its groups.
	half, cut := k/2, 0
	for left := total * float64(half) / float64(k); cut < len(members) && left > c.weights[members[cut]]/2; cut++ {
		left -= c.weights[members[cut]]
	}
	cut = min(max(cut, half), len(members)-(k-half))
	return append(c.divide(members[:cut], half), c.divide(members[cut:], k-half)...)
}

// offsets returns each member less their weighted mean.
func (c cloud) offsets(members []int) map[int][]float64 {
	const minWeight = 1e-9
	mean, total := make([]float64, len(c.points[0])), 0.0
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

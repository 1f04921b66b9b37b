// Package cluster divides points into groups.
package cluster

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// rounds of Lloyd's algorithm are enough to choose typical points, though the centres may not have settled.
const rounds = 15

// Group is a cluster: the index of the point nearest to its centre, and the number of its points.
type Group struct{ Central, Size int }

// KMeans returns k groups, or one for each point if those are fewer, the heaviest first. No two have the same
// central point. With nil weights all points weigh the same. The same arguments give the same groups.
func KMeans(points [][]float64, weights []float64, k int) []Group {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(points))
	}
	centres := seedCentres(points, weights, min(k, len(points)))
	masses, sizes := make([]float64, len(centres)), make([]int, len(centres))
	for range rounds {
		clear(masses)
		clear(sizes)
		sums := make([][]float64, len(centres))
		for i, point := range points {
			c := nearest(centres, point, nil)
			if sums[c] == nil {
				sums[c] = make([]float64, len(point))
			}
			floats.AddScaled(sums[c], weights[i], point)
			masses[c] += weights[i]
			sizes[c]++
		}
		for c, sum := range sums {
			if masses[c] > 0 {
				centres[c] = floats.ScaleTo(sum, 1/masses[c], sum)
			}
		}
	}
	order := make([]int, len(centres))
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(masses[b], masses[a]) })
	groups, taken := make([]Group, len(centres)), make([]bool, len(points))
	for i, c := range order {
		groups[i] = Group{Central: nearest(points, centres[c], taken), Size: max(1, sizes[c])}
		taken[groups[i].Central] = true
	}
	return groups
}

// seedCentres is k-means++: each centre is a point, drawn by its weight and its squared distance from the earlier ones.
func seedCentres(points [][]float64, weights []float64, k int) (centres [][]float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	chances, cumulative := slices.Clone(weights), make([]float64, len(points))
	for range k {
		floats.CumSum(cumulative, chances)
		drawn, _ := slices.BinarySearch(cumulative, rng.Float64()*cumulative[len(points)-1])
		centres = append(centres, points[drawn])
		for i, point := range points {
			if chance := weights[i] * squaredDistance(point, points[drawn]); len(centres) == 1 || chance < chances[i] {
				chances[i] = chance
			}
		}
	}
	return centres
}

// nearest returns the index of the candidate nearest to a point, passing over those that are taken.
func nearest(candidates [][]float64, point []float64, taken []bool) (index int) {
	least := math.Inf(1)
	for i, candidate := range candidates {
		if distance := squaredDistance(candidate, point); distance < least && (taken == nil || !taken[i]) {
			least, index = distance, i
		}
	}
	return index
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}

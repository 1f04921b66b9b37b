package logs

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/pretrain"
)

const (
	// maxCounted is the number of a categorical feature's values that are counted one by one.
	maxCounted = 24
	// perNumber is the length of what [describeNumbers] returns, and perValue that of what [describeValue] does.
	perNumber, perValue = 7, 2
)

// Counter describes a history as a data scientist would for a table: by counts and statistics of every feature.
type Counter struct {
	// Counted has the commonest ids of each categorical feature, and nothing for a number.
	Counted [][]int32 `json:"counted"`
}

// NewCounter finds the commonest values in some examples.
func NewCounter(c *Codebook, e *Examples) *Counter {
	counter := &Counter{Counted: make([][]int32, len(c.Features))}
	for j, f := range c.Features {
		if len(f.Values) > 0 {
			counter.Counted[j] = commonestIDs(e.Seqs.Columns[j], len(f.Values))
		}
	}
	return counter
}

// commonestIDs returns up to [maxCounted] of a column's ids, which are below size. The commonest comes first.
func commonestIDs(column pretrain.Column, size int) []int32 {
	uses := make([]int, size)
	for at, id := range column.IDs {
		if column.States[at] == pretrain.Present {
			uses[id]++
		}
	}
	ids := make([]int32, size)
	for id := range ids {
		ids[id] = int32(id)
	}
	slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(uses[b], uses[a]) })
	return slices.Clone(ids[:min(size, maxCounted)])
}

// Describe returns example i's length, and then for each feature the share of its values that are known and their
// statistics. What can't be known is NaN.
func (counter *Counter) Describe(c *Codebook, e *Examples, i int) []float64 {
	row := []float64{float64(e.Length(i))}
	credit := slices.Repeat([]float64{math.NaN()}, e.Length(i))
	if j := c.indexOf(pretrain.Correctness); j >= 0 {
		credit = e.values(i, j)
	}
	for j, f := range c.Features {
		values := e.values(i, j)
		known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		row = append(row, float64(len(known))/float64(len(values)))
		if len(f.Values) == 0 {
			row = append(row, describeNumbers(known)...)
			continue
		}
		slices.Sort(known)
		distinct := len(slices.Compact(known))
		row = append(row, float64(distinct))
		for _, id := range counter.Counted[j] {
			row = append(row, describeValue(float64(id), values, credit)...)
		}
	}
	return row
}

// width is the length of a description.
func (counter *Counter) width(c *Codebook) int {
	width := 1
	for j, f := range c.Features {
		if len(f.Values) == 0 {
			width += 1 + perNumber
		} else {
			width += 2 + perValue*len(counter.Counted[j])
		}
	}
	return width
}

// values returns feature j along example i, as ids or as scaled numbers, with NaN where it is unknown.
func (e *Examples) values(i, j int) []float64 {
	start, end := e.Seqs.Span(i)
	column := e.Seqs.Columns[j]
	values := make([]float64, 0, end-start)
	for at := start; at < end; at++ {
		switch {
		case column.States[at] != pretrain.Present:
			values = append(values, math.NaN())
		case len(column.IDs) > 0:
			values = append(values, float64(column.IDs[at]))
		default:
			values = append(values, float64(column.Values[at]))
		}
	}
	return values
}

// describeNumbers returns the mean, standard deviation, sum, minimum, maximum and last of some numbers, and the mean
// of their latest third.
func describeNumbers(x []float64) []float64 {
	n := len(x)
	if n == 0 {
		return slices.Repeat([]float64{math.NaN()}, perNumber)
	}
	mean, deviation := stat.PopMeanStdDev(x, nil)
	recent := x[n-max(1, n/3):]
	return []float64{mean, deviation, mean * float64(n), slices.Min(x), slices.Max(x), x[n-1], stat.Mean(recent, nil)}
}

// describeValue returns the number of interactions that have a value, and their mean credit.
func describeValue(id float64, values, credit []float64) []float64 {
	var count, marked, earned float64
	for at, value := range values {
		if value != id {
			continue
		}
		count++
		if !math.IsNaN(credit[at]) {
			marked++
			earned += credit[at]
		}
	}
	return []float64{count, earned / marked}
}

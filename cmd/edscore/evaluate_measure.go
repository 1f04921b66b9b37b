package main

import (
	"fmt"

	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/eval/metrics"
)

// evaluation is the output of evaluate.
type evaluation struct {
	metrics.Agreement
	// Labels names the confusion matrix's levels, if the scores are not numbers.
	Labels []string      `json:"labels,omitempty"`
	Bars   []metrics.Bar `json:"bars"`
	// Items has each item's own figures. Those above are then the means over the items, and the counts their sums.
	Items map[string]evaluation `json:"items,omitempty"`
}

// measureRatings measures all the rows together, or each item's alone if they have items. A step of zero is inferred.
func measureRatings(r input.Ratings, columns input.RatingColumns, data input.Data, step float64) (evaluation, error) {
	scales, err := metrics.NewScales(data.Scale, data.Scales)
	if err != nil {
		return evaluation{}, err
	}
	if r.Labels != nil && (len(data.Scale)+len(data.Scales) > 0 || step > 0) {
		return evaluation{}, fmt.Errorf("--scale is for numbers, as --step is, and the scores are labels such as %q",
			r.Labels[0])
	}
	var names []string
	rowsOf := map[string][]input.Rating{}
	for _, row := range r.Rows {
		if rowsOf[row.Item] == nil {
			names = append(names, row.Item)
		}
		rowsOf[row.Item] = append(rowsOf[row.Item], row)
	}
	items := map[string]evaluation{}
	var each []metrics.Agreement
	for _, name := range names {
		options := metrics.Options{Scale: scales.Of(name), Step: step, Interval: true}
		a, err := agree(rowsOf[name], columns.Groups, options)
		if err != nil {
			return evaluation{}, err
		}
		if r.Labels != nil {
			a = a.Unordered()
		}
		items[name] = evaluation{Agreement: a, Labels: r.Labels, Bars: a.Bars()}
		each = append(each, a)
	}
	if columns.Item == "" {
		return items[""], nil
	}
	mean := metrics.MeanOverItems(each)
	return evaluation{Agreement: mean, Labels: r.Labels, Bars: mean.Bars(), Items: items}, nil
}

// agree measures some rows. With several columns of groups, a group is named COLUMN=VALUE.
func agree(rows []input.Rating, groupColumns []string, options metrics.Options) (metrics.Agreement, error) {
	scores := make([][]float64, len(rows[0].Scores))
	options.Groups = make([][]string, len(groupColumns))
	for _, row := range rows {
		for i, score := range row.Scores {
			scores[i] = append(scores[i], score)
		}
		for i, group := range row.Groups {
			if len(groupColumns) > 1 && group != "" {
				group = groupColumns[i] + "=" + group
			}
			options.Groups[i] = append(options.Groups[i], group)
		}
	}
	return metrics.Agree(scores[0], scores[1:], options)
}

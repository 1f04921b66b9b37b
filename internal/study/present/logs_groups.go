package present

import (
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

func (v logView) groupSection(groups []evidence.LogGroup) report.Section {
	figures := v.subsetColumns(v.Guess())
	table := report.Table{Columns: slices.Concat([]string{"Group"}, figures, []string{"95% interval"})}
	for _, group := range groups {
		row := []string{group.Column + ": " + group.Value}
		row = append(row, v.subsetCells(group.Subset, v.Guess())...)
		row = append(row, v.format.interval(group.EstimateBias()))
		table.Rows = append(table.Rows, row)
	}
	tables := []report.Table{table}
	if v.Kind == heldout.YesNo {
		tables = append(tables, v.groupFlagTable(groups))
	}
	return report.Section{
		Heading: "Are groups treated alike?",
		Text: "The model never reads a student's group. Bias is the prediction less the truth, " +
			"and the interval is the bias's. A group of fewer than five students is left out.",
		Tables: tables,
	}
}

func (v logView) groupFlagTable(groups []evidence.LogGroup) report.Table {
	table := report.Table{
		Title: "If you flag the " + plainPercent(
			evidence.GroupFlagShare,
		) + " of all students with the highest probabilities",
		Columns: []string{"Group", "Flagged", "Noes who are flagged", "Yeses who are missed"},
	}
	threshold := v.GroupThreshold()
	for _, group := range groups {
		f := group.Flags(threshold)
		row := []string{
			group.Column + ": " + group.Value,
			percent(f.Flagged),
			percent(f.FalseAlarms),
			percent(f.Missed),
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (v logView) addBiases(words *verdict) {
	var groups []string
	for _, group := range v.BiasedGroups() {
		gap := v.format(math.Abs(group.Gap)) + " points"
		if v.IsProbability() {
			gap = fmt.Sprintf("%.0f percentage points", 100*math.Abs(group.Gap))
		}
		direction := "too high"
		if group.Gap < 0 {
			direction = "too low"
		}
		groups = append(groups, fmt.Sprintf("%s %q, %s by %s", group.Column, group.Value, direction, gap))
	}
	if len(groups) > 0 {
		words.warn(
			"It is biased. Beside other students', its predictions are clearly off for: " + shortList(
				groups,
				"; ",
			) + ".",
		)
	}
}

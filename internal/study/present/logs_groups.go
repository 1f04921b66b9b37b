package present

import (
	"slices"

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
	return report.Section{
		Heading: "Are groups treated alike?",
		Text: "The model never reads a student's group. Bias is the prediction less the truth, " +
			"and the interval is the bias's. A group of fewer than five students is left out.",
		Tables: []report.Table{table},
	}
}

package present

import (
	"math"
	"strconv"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

func (v answerView) groupSection(groups []evidence.AnswerGroup) report.Section {
	table := report.Table{Columns: []string{
		"Group", "Answers", metricTitle(v.Metric), "95% interval", "DSM", "95% interval", "DSM within 0.10",
	}}
	for _, group := range groups {
		within := "yes"
		if math.IsNaN(group.DSM) {
			within = "undefined"
		} else if group.BeyondBar() && group.Count < metrics.LeastForBias {
			within = "too few to say"
		} else if group.BeyondBar() {
			within = "no"
		}
		table.Rows = append(table.Rows, []string{
			group.Name,
			strconv.Itoa(group.Count),
			threeDecimals(group.Agreement),
			format(threeDecimals).interval(group.EstimateAgreement()),
			threeDecimals(group.DSM),
			format(threeDecimals).interval(group.EstimateDSM()),
			within,
		})
	}
	return report.Section{
		Heading: "Are groups treated alike?",
		Text: "DSM is the model's standardised score less the human's, within each item. " +
			"Above zero, the model favours the group. A group of fewer than five students is left out.",
		Tables: []report.Table{table},
	}
}

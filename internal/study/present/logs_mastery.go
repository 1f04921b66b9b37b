package present

import (
	"fmt"
	"strconv"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

func (v logView) masterySection() report.Section {
	table := report.Table{Columns: []string{"Mastery", "Skills of students", "Mean mastery", "Later answers right"}}
	for _, band := range v.MasteryBands() {
		name := percent(band.Low) + " to " + percent(band.High)
		table.Rows = append(
			table.Rows,
			[]string{name, strconv.Itoa(band.Count), percent(band.Mastery), percent(band.Later)},
		)
	}
	model := v.MasteryError(evidence.Model)
	simple := v.MasteryError(heldout.ShareRight)
	text := fmt.Sprintf("Each held-out student's mastery of a skill was taken halfway through their answers in it, "+
		"and set beside their next ten or fewer. It missed the share of those that were right by %s, "+
		"as a root mean square. Their share right so far missed it by %s.", percent(model), percent(simple))
	if model > simple {
		text += " So show students that share, and not the mastery."
	}
	return report.Section{Heading: "Does mastery hold?", Text: text, Tables: []report.Table{table}}
}

package present

import (
	"fmt"
	"strconv"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/report"
	"github.com/edscore-go/edscore/internal/study/evidence"
)

// sections returns what the report says of one outcome, after its table of methods.
func (v logView) sections() []report.Section {
	var sections []report.Section
	if v.Latest != nil {
		mixed := v.methodSection()
		mixed.Heading = "In folds that mix the terms"
		sections = append(sections, mixed)
	}
	if v.IsProbability() {
		sections = append(sections, v.calibrationSection())
	} else {
		sections = append(sections, v.scatterSection(), v.bandSection())
	}
	if v.Kind == heldout.YesNo {
		sections = append(sections, v.flaggingSection())
	}
	if len(v.Mastery) > 0 {
		sections = append(sections, v.masterySection())
	}
	if len(v.Earlier) > 0 {
		sections = append(sections, v.momentSection())
	}
	if groups := v.Groups(); len(groups) > 0 {
		sections = append(sections, v.groupSection(groups))
	}
	if len(v.Drivers) > 0 {
		sections = append(sections, v.driverSection())
	}
	return sections
}

func (v logView) scatterSection() report.Section {
	scatter := report.Scatter{XLabel: "True score", YLabel: "Predicted score"}
	for _, p := range v.Cases {
		scatter.X = append(scatter.X, p.Truth.Value)
		scatter.Y = append(scatter.Y, p.Model().Value)
	}
	text := "Each point is a held-out score."
	if v.Extrapolates() {
		text += " Some predictions lie beyond every true score: if the test has limits, give them as data.scale."
	}
	return report.Section{Heading: "Predicted against true", Text: text, Plots: []report.Plot{scatter}}
}

func (v logView) bandSection() report.Section {
	const bands = 5
	return report.Section{
		Heading: "Where it is weakest",
		Text: "Bias is the prediction less the true score. " +
			"Coverage is the share of true scores that the intervals held. " +
			"Every regression draws extreme scores towards the middle, so the intervals hold fewer of those than of " +
			"the rest: their level is a promise about all students together.",
		Tables: []report.Table{
			v.bandTable("By true score", "Score", v.ByTrueScore(bands)),
			v.bandTable("By predicted score", "Prediction", v.ByPrediction(bands)),
			v.bandTable("By history length", "Interactions", v.ByHistoryLength(bands)),
		},
	}
}

func (v logView) bandTable(title, heading string, bands []evidence.Band) report.Table {
	baseline := v.BestBaseline()
	table := report.Table{
		Title:   title,
		Columns: []string{heading, "Scores", "MAE", baseline + "'s MAE", "Bias", "Coverage", "Width"},
	}
	for _, band := range bands {
		table.Rows = append(table.Rows, []string{
			bandName(band),
			strconv.Itoa(band.Count),
			v.format(band.Errors[evidence.Model]),
			v.format(band.Errors[baseline]),
			v.format(band.Bias),
			percent(band.Coverage),
			v.format(band.Width),
		})
	}
	return table
}

// bandName gives its ends to four digits, or as whole numbers if they have more.
func bandName(band evidence.Band) string {
	digits := func(x float64) string {
		if x >= 1000 || x <= -1000 {
			return report.Number(x, 0)
		}
		return fmt.Sprintf("%.4g", x)
	}
	if digits(band.Low) == digits(band.High) {
		return digits(band.Low)
	}
	return digits(band.Low) + " to " + digits(band.High)
}

// ideal is the line on which a probability comes true as often as it says.
var ideal = report.Series{Name: "ideal", X: []float64{0, 1}, Y: []float64{0, 1}, Dashed: true}

func (v logView) calibrationSection() report.Section {
	model := report.Series{Name: "model"}
	for _, band := range v.ByPrediction(10) {
		model.X = append(model.X, band.MeanPredicted)
		model.Y = append(model.Y, band.MeanTrue)
	}
	plot := report.Lines{XLabel: "Predicted probability", YLabel: "True rate", Series: []report.Series{model, ideal}}
	return report.Section{
		Heading: "Do the probabilities hold?",
		Text: "Each point is a tenth of the held-out predictions. " +
			"On the dashed line, a probability of 30% comes true 30% of the time.",
		Plots: []report.Plot{plot},
	}
}

func (v logView) flaggingSection() report.Section {
	const plotted = 50
	var shares []float64
	for i := 1; i <= plotted; i++ {
		shares = append(shares, float64(i)/plotted)
	}
	precision := report.Series{Name: "precision", X: shares}
	recall := report.Series{Name: "recall", X: shares}
	for _, f := range v.Flag(shares) {
		precision.Y = append(precision.Y, f.Precision)
		recall.Y = append(recall.Y, f.Recall)
	}
	plot := report.Lines{
		XLabel: "Share of students flagged",
		YLabel: "Share",
		Series: []report.Series{precision, recall},
	}

	table := report.Table{Columns: []string{"Flagged", "Probability from", "Precision", "Recall"}}
	for _, f := range v.Flag(evidence.FlaggedShares) {
		row := []string{percent(f.Share), report.Number(f.Threshold, 2), percent(f.Precision), percent(f.Recall)}
		table.Rows = append(table.Rows, row)
	}
	return report.Section{
		Heading: "If you flag the students with the highest probabilities",
		Text: "Precision is the share of the flagged who are a yes. " +
			"Recall is the share of all who are a yes that get flagged.",
		Tables: []report.Table{table},
		Plots:  []report.Plot{plot},
	}
}

func (v logView) subsetColumns(baseline evidence.Method) []string {
	if v.IsProbability() {
		return []string{"Scores", "AUC", "Brier", baseline + "'s Brier", "True rate", "Bias"}
	}
	return []string{"Scores", "MAE", baseline + "'s MAE", "Coverage", "Width", "Bias"}
}

func (v logView) subsetCells(s evidence.Subset, baseline evidence.Method) []string {
	count := strconv.Itoa(s.Count)
	model := v.format(s.Errors[evidence.Model])
	theirs := v.format(s.Errors[baseline])
	if v.IsProbability() {
		return []string{count, v.format(s.AUC), model, theirs, percent(s.MeanTrue), v.format(s.Bias)}
	}
	return []string{count, model, theirs, percent(s.Coverage), v.format(s.Width), v.format(s.Bias)}
}

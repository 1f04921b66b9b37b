package present

import "github.com/edscore-go/edscore/internal/eval/report"

func (v logView) driverSection() report.Section {
	table := report.Table{Columns: []string{"Factor", "Mean effect", "The largest for"}}
	for _, driver := range v.Drivers {
		table.Rows = append(table.Rows, []string{driver.Name, v.format(driver.Effect), percent(driver.Largest)})
	}
	return report.Section{
		Heading: "What drives the model",
		Text: "For a sample of the tested students, this is how far the prediction moves when one thing is made as " +
			"it is for the usual student. " +
			"It says what the model leans on, and not what would change a student's result.",
		Tables: []report.Table{table},
	}
}

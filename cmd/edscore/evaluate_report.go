package main

import (
	"io"
	"math"

	"github.com/edscore-go/edscore/evaluate"
	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/input"
	"github.com/edscore-go/edscore/internal/data/table"
	"github.com/edscore-go/edscore/internal/method"
)

// writeReport judges the system as a run judges a model, on the items that e was measured by.
func (o *evaluateOptions) writeReport(file string, ratings input.Ratings, e evaluation) error {
	if err := table.CheckNotRead(o.report, []string{file}); err != nil {
		return err
	}
	var cases []heldout.Case
	for _, row := range ratings.Rows {
		if math.IsNaN(row.Scores[0]) || math.IsNaN(row.Scores[1]) {
			continue
		}
		c := o.caseOf(row, ratings.Labels)
		if e.Items == nil {
			c.Target = ""
		}
		cases = append(cases, c)
	}
	judged, err := evaluate.New(heldout.Table{Cases: cases})
	if err != nil {
		return err
	}
	_, err = folder.WriteFile(o.report, func(w io.Writer) error { return judged.WriteReport(w, o.columns.System) })
	return err
}

// caseOf returns a row as a held-out case. labels is nil if its scores are numbers.
func (o *evaluateOptions) caseOf(row input.Rating, labels []string) heldout.Case {
	label := func(i int) heldout.Label {
		switch {
		case i >= len(row.Scores) || math.IsNaN(row.Scores[i]):
			return heldout.Label{}
		case labels != nil:
			return heldout.Label{Level: labels[int(row.Scores[i])]}
		}
		return heldout.Label{Level: method.FormatScore(row.Scores[i])}
	}
	c := heldout.Case{
		Target: row.Item,
		Truth:  label(1),
		Second: label(2),
		By:     map[string]heldout.Prediction{heldout.Model: {Label: label(0)}},
	}
	for i, value := range row.Groups {
		if value != "" {
			c.Groups = append(c.Groups, heldout.Group{Column: o.columns.Groups[i], Value: value})
		}
	}
	return c
}

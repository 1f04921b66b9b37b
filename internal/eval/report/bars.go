package report

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars plots a bar for each series on each named row, from the top down.
type Bars struct {
	Title, XLabel string
	Rows          []string
	Series        []BarSeries
}

// A BarSeries has a value for each row.
type BarSeries struct {
	Name   string
	Values []float64
}

// barWidth is the thickness of a bar.
const barWidth = 6

// drawableValues returns those of the series' values that are in a row and can be drawn.
func drawableValues(rows []string, series []BarSeries) []float64 {
	var values []float64
	for _, s := range series {
		for row := range rows {
			if value := at(s.Values, row); drawable(value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (b Bars) figure() figure {
	f := figure{Title: b.Title}
	for i, s := range b.Series {
		f.Legend = append(f.Legend, legendEntry{Name: s.Name, Color: hex(seriesColor(i)), Dashes: solid})
	}
	values := drawableValues(b.Rows, b.Series)
	if len(values) == 0 {
		return f
	}
	f.plot = newPlot(b.XLabel, "")
	f.plot.Add(layer(b.draw))
	lines := fitRows(f.plot, b.Rows, append(values, 0))
	f.height = rowsHeight(len(b.Rows), lines, vg.Length(barWidth*len(b.Series)))
	return f
}

func (b Bars) draw(c draw.Canvas, place placer) {
	for i, s := range b.Series {
		top := vg.Point{Y: barWidth * (vg.Length(len(b.Series))/2 - vg.Length(i))}
		bottom := vg.Point{Y: top.Y - barWidth}
		for row := range b.Rows {
			value := at(s.Values, row)
			if !drawable(value) {
				continue
			}
			start := place(0, rowY(row))
			end := place(value, rowY(row))
			corners := []vg.Point{start.Add(top), end.Add(top), end.Add(bottom), start.Add(bottom)}
			c.FillPolygon(seriesColor(i), corners)
		}
	}
}

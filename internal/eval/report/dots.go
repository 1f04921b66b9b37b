package report

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Dots is [Bars] with a dot in place of each bar. Its axis needn't begin at zero, so small differences show.
type Dots struct {
	Title, XLabel string
	Rows          []string
	Series        []BarSeries
}

// dotStep is how far each series lies below the one before it, so that equal values don't hide each other.
const dotStep = 4

func (d Dots) figure() figure {
	f := figure{Title: d.Title}
	for i, s := range d.Series {
		f.Legend = append(f.Legend, legendEntry{Name: s.Name, Color: hex(seriesColor(i)), Dot: true})
	}
	values := drawableValues(d.Rows, d.Series)
	if len(values) == 0 {
		return f
	}
	f.plot = newPlot(d.XLabel, "")
	f.plot.Add(layer(d.draw))
	lines := fitRows(f.plot, d.Rows, values)
	f.height = rowsHeight(len(d.Rows), lines, vg.Length(dotStep*(len(d.Series)+3)))
	return f
}

func (d Dots) draw(c draw.Canvas, place placer) {
	for i, s := range d.Series {
		shift := vg.Point{Y: dotStep * (vg.Length(len(d.Series)-1)/2 - vg.Length(i))}
		for row := range d.Rows {
			if value := at(s.Values, row); drawable(value) {
				drawDots(c, seriesColor(i), 7, place(value, rowY(row)).Add(shift))
			}
		}
	}
}

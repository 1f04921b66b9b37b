package report

import (
	"fmt"

	"gonum.org/v1/plot"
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

func (b Bars) figure() figure {
	f := figure{Title: b.Title}
	xs := []float64{0}
	for i, s := range b.Series {
		hue := palette[i%len(palette)]
		f.Legend = append(f.Legend, key{s.Name, fmt.Sprintf("#%02x%02x%02x", hue.R, hue.G, hue.B), "none"})
		for row := range b.Rows {
			if value := at(s.Values, row); drawable(value) {
				xs = append(xs, value)
			}
		}
	}
	if len(xs) == 1 {
		return f
	}
	var names plot.ConstantTicks
	for row, name := range b.Rows {
		names = append(names, plot.Tick{Value: -float64(row), Label: wrap(name, 22, 1) + " "})
	}
	p := newPlot(b.XLabel, "")
	p.Add(layer(b.drawBars))
	fitAxis(&p.X, xs, 5.5)
	p.Y.Min = 0.5 - float64(len(b.Rows))
	p.Y.Max = 0.5
	p.Y.Tick.Marker = names
	p.Y.Tick.Length = 0
	p.Y.Width = 0
	f.plot = p
	f.height = vg.Length(50 + len(b.Rows)*(8+barWidth*len(b.Series)))
	return f
}

func (b Bars) drawBars(c draw.Canvas, place func(x, y float64) vg.Point) {
	for i, s := range b.Series {
		top := vg.Point{Y: barWidth * (vg.Length(len(b.Series))/2 - vg.Length(i))}
		bottom := vg.Point{Y: top.Y - barWidth}
		for row := range b.Rows {
			value := at(s.Values, row)
			if !drawable(value) {
				continue
			}
			start := place(0, -float64(row))
			end := place(value, -float64(row))
			corners := []vg.Point{start.Add(top), end.Add(top), end.Add(bottom), start.Add(bottom)}
			c.FillPolygon(palette[i%len(palette)], corners)
		}
	}
}

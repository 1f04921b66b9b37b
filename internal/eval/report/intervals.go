package report

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Intervals plots an estimate and its interval on each named row, from the top down.
type Intervals struct {
	Title, XLabel string
	Rows          []Interval
	Reference     *float64 // where to draw a vertical line, such as zero for differences
	ReferenceName string   // what that line means, for the legend
}

// An Interval is one row of Intervals. It has no bar if Low or High is NaN, or if they are equal.
type Interval struct {
	Name             string
	Value, Low, High float64
	Highlight        bool
}

func (r Interval) hasBar() bool { return drawable(r.Low) && drawable(r.High) && r.Low != r.High }

func (v Intervals) figure() figure {
	f := figure{Title: v.Title}
	p := newPlot(v.XLabel, "")
	var xs []float64
	var names plot.ConstantTicks
	lines := 1
	for i, r := range v.Rows {
		name := wrap(r.Name, 22, 3)
		lines = max(lines, 1+strings.Count(name, "\n"))
		names = append(names, plot.Tick{Value: -float64(i), Label: name + " "})
		if drawable(r.Value) {
			xs = append(xs, r.Value)
		}
		if r.hasBar() {
			xs = append(xs, r.Low, r.High)
		}
	}
	if xs == nil {
		return f
	}
	if v.Reference != nil && drawable(*v.Reference) {
		x := *v.Reference
		xs = append(xs, x)
		p.Add(layer(func(c draw.Canvas, place func(x, y float64) vg.Point) {
			c.StrokeLines(guide, []vg.Point{place(x, p.Y.Min), place(x, p.Y.Max)})
		}))
		if v.ReferenceName != "" {
			f.Legend = []key{{v.ReferenceName, "#666", "3 3"}}
		}
	}
	p.Add(layer(v.drawRows))
	fitAxis(&p.X, xs, 5.5)
	p.Y.Min, p.Y.Max = 0.5-float64(len(v.Rows)), 0.5
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width, p.Y.Padding = names, 0, 0, 3
	f.plot, f.height = p, vg.Length(50+len(v.Rows)*(9+12*lines))
	return f
}

func (v Intervals) drawRows(c draw.Canvas, place func(x, y float64) vg.Point) {
	for i, r := range v.Rows {
		y, hue := -float64(i), palette[0]
		if r.Highlight {
			hue = palette[1]
		}
		if r.hasBar() {
			c.StrokeLines(draw.LineStyle{Color: hue, Width: 1.8}, []vg.Point{place(r.Low, y), place(r.High, y)})
		}
		if drawable(r.Value) {
			dots(c, hue, 7, place(r.Value, y))
		}
	}
}

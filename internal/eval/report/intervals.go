package report

import (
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
}

func (r Interval) hasBar() bool { return drawable(r.Low) && drawable(r.High) && r.Low != r.High }

func (v Intervals) figure() figure {
	f := figure{Title: v.Title}
	var names []string
	var values []float64
	for _, r := range v.Rows {
		names = append(names, r.Name)
		if drawable(r.Value) {
			values = append(values, r.Value)
		}
		if r.hasBar() {
			values = append(values, r.Low, r.High)
		}
	}
	if len(values) == 0 {
		return f
	}
	p := newPlot(v.XLabel, "")
	if v.Reference != nil && drawable(*v.Reference) {
		x := *v.Reference
		values = append(values, x)
		p.Add(layer(func(c draw.Canvas, place placer) {
			c.StrokeLines(guide, []vg.Point{place(x, p.Y.Min), place(x, p.Y.Max)})
		}))
		if v.ReferenceName != "" {
			f.Legend = []legendEntry{{Name: v.ReferenceName, Color: "#666", Dashes: "3 3"}}
		}
	}
	p.Add(layer(v.draw))
	lines := fitRows(p, names, values)
	f.plot = p
	f.height = rowsHeight(len(names), lines, 0)
	return f
}

func (v Intervals) draw(c draw.Canvas, place placer) {
	style := draw.LineStyle{Color: seriesColor(0), Width: 1.8}
	for i, r := range v.Rows {
		if r.hasBar() {
			c.StrokeLines(style, []vg.Point{place(r.Low, rowY(i)), place(r.High, rowY(i))})
		}
		if drawable(r.Value) {
			drawDots(c, style.Color, 7, place(r.Value, rowY(i)))
		}
	}
}

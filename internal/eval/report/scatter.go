package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const maxDots = 2000

// Scatter plots Y against X on equal ranges, with the line y = x. Of more than 2,000 points it
// draws an even sample, and says so.
type Scatter struct {
	Title, XLabel, YLabel string
	X, Y                  []float64
}

func (s Scatter) figure() figure {
	f := figure{Title: s.Title, height: 300}
	points := pairs(s.X, s.Y)
	if len(points) == 0 {
		return f
	}
	p := newPlot(s.XLabel, s.YLabel)
	xMin, xMax, yMin, yMax := plotter.XYRange(points)
	ends := []float64{xMin, xMax, yMin, yMax}
	fitAxis(&p.X, ends, 7)
	fitAxis(&p.Y, ends, 7)

	shown := min(len(points), maxDots)
	f.Note = "On the dashed line the two are equal."
	if shown < len(points) {
		f.Note += fmt.Sprintf(" An even sample of %d of the %d points is shown.", shown, len(points))
	}
	p.Add(layer(func(c draw.Canvas, place placer) {
		placed := make([]vg.Point, shown)
		for i := range placed {
			point := points[i*len(points)/shown]
			placed[i] = place(point.X, point.Y)
		}
		hue := palette[0]
		hue.A = uint8(max(70, 220-shown/4))
		// A path doesn't darken where it crosses itself, so it takes several to show density.
		for group := range slices.Chunk(placed, shown/40+1) {
			drawDots(c, hue, 4, group...)
		}
		c.StrokeLines(guide, []vg.Point{place(p.X.Min, p.X.Min), place(p.X.Max, p.X.Max)})
	}))
	f.plot = p
	return f
}

package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines plots several series against one x axis.
type Lines struct {
	Title, XLabel, YLabel string
	LogX                  bool // leaves out points whose x is not positive
	Series                []Series
}

// A Series is joined in order of x. A long one is thinned, keeping its peaks and troughs.
type Series struct {
	Name   string
	X, Y   []float64
	Dashed bool // for a baseline or an ideal
	// Low and High, if set, have the ends of an interval around each Y.
	Low, High []float64
}

func (l Lines) figure() figure {
	f := figure{Title: l.Title, height: 230}
	p := newPlot(l.XLabel, l.YLabel)
	var xs, ys []float64
	for i, s := range l.Series {
		points := l.points(s)
		if len(points) == 0 {
			continue
		}
		for _, point := range points {
			xs = append(xs, point.X)
			ys = append(ys, point.Y)
		}
		const mostMarked = 15
		marked := len(points) == 1 || len(points) <= mostMarked && !s.Dashed
		style := draw.LineStyle{Color: seriesColor(i), Width: 1.4, Dashes: s.dashes(i)}
		p.Add(line(points, style, marked))
		for k := range s.Low {
			bar := l.points(Series{X: []float64{s.X[k], s.X[k]}, Y: []float64{s.Low[k], s.High[k]}})
			for _, end := range bar {
				ys = append(ys, end.Y)
			}
			p.Add(line(bar, draw.LineStyle{Color: style.Color, Width: 1}, false))
		}
		if s.Name != "" {
			entry := legendEntry{Name: s.Name, Color: hex(seriesColor(i)), Dashes: solid}
			if style.Dashes != nil {
				entry.Dashes = fmt.Sprint(style.Dashes[0], style.Dashes[1])
			}
			f.Legend = append(f.Legend, entry)
		}
	}
	if xs == nil {
		return f
	}
	if l.LogX {
		fitLogAxis(&p.X, xs)
	} else {
		fitAxis(&p.X, xs, 7)
	}
	fitAxis(&p.Y, ys, 7)
	f.plot = p
	return f
}

// dashes returns the lengths of a dash and a gap of series i, or nil for a solid line.
func (s Series) dashes(i int) []vg.Length {
	round := i / len(palette)
	switch {
	case s.Dashed:
		return []vg.Length{5, 4}
	case round > 0: // the colours have run out
		return []vg.Length{vg.Length(2*round - 1), 3}
	}
	return nil
}

func (l Lines) points(s Series) plotter.XYs {
	x := slices.Clone(s.X)
	if l.LogX {
		for i := range x {
			x[i] = math.Log10(x[i])
		}
	}
	points := pairs(x, s.Y)
	slices.SortStableFunc(points, byX)
	return thin(points)
}

func byX(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) }
func byY(a, b plotter.XY) int { return cmp.Compare(a.Y, b.Y) }

// thin keeps both ends of sorted points, and the lowest and highest in each narrow band of x.
func thin(points plotter.XYs) plotter.XYs {
	const bands = 150
	if len(points) <= 2*bands {
		return points
	}
	first := points[0]
	last := points[len(points)-1]
	kept := plotter.XYs{first}
	for len(points) > 0 {
		end := 1
		for end < len(points) && points[end].X-points[0].X <= (last.X-first.X)/bands {
			end++
		}
		extremes := plotter.XYs{slices.MinFunc(points[:end], byY), slices.MaxFunc(points[:end], byY)}
		slices.SortFunc(extremes, byX)
		kept = append(kept, extremes...)
		points = points[end:]
	}
	return slices.Compact(append(kept, last))
}

func line(points plotter.XYs, style draw.LineStyle, marked bool) layer {
	return func(c draw.Canvas, place placer) {
		placed := make([]vg.Point, len(points))
		for i, point := range points {
			placed[i] = place(point.X, point.Y)
		}
		c.StrokeLines(style, placed)
		if marked {
			drawDots(c, style.Color, 5, placed...)
		}
	}
}

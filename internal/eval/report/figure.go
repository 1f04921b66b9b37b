package report

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Plot is a [Lines], a [Scatter], an [Intervals], a [Bars] or a [Dots]. Values that are NaN or infinite are left
// out, and a plot with no others says so.
type Plot interface {
	figure() figure
}

// A figure keeps its title and legend outside the drawing, where they can wrap.
type figure struct {
	Title, Note string
	Legend      []legendEntry
	SVG         template.HTML

	plot   *plot.Plot // nil if there is nothing to draw
	height vg.Length
}

// A legendEntry shows a line with its Dashes, or a Dot.
type legendEntry struct {
	Name, Color, Dashes string
	Dot                 bool
}

const solid = "none"

// width is about that of a phone, so that labels are legible without zooming.
const width = 340

var (
	ink   = color.Gray{Y: 0x33}
	faint = color.Gray{Y: 0xe6}
	guide = draw.LineStyle{Color: color.Gray{Y: 0x66}, Width: 0.8, Dashes: []vg.Length{3, 3}}

	// palette is Okabe and Ito's, which survives colour blindness, without its yellow.
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff},
	}
)

// seriesColor returns the colour of series i. The colours repeat once the palette has run out.
func seriesColor(i int) color.NRGBA { return palette[i%len(palette)] }

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func render(p Plot) (figure, error) {
	if p == nil {
		return figure{}, nil
	}
	f := p.figure()
	if f.plot == nil {
		return f, nil
	}
	canvas := vgsvg.New(width, f.height)
	f.plot.Draw(draw.Crop(draw.New(canvas), 2, -6, 2, -4))
	var file strings.Builder
	if _, err := canvas.WriteTo(&file); err != nil {
		return f, err
	}

	// The page sets the size and the font, so the file's own prologue and font names go.
	const fontStyle = "font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;"
	_, body, _ := strings.Cut(file.String(), "<svg")
	_, body, _ = strings.Cut(body, ">")
	body = strings.ReplaceAll(body, `style="`+fontStyle, `style="`)
	label := template.HTMLEscapeString(f.Title)
	opening := fmt.Sprintf(`<svg viewBox="0 0 %d %.0f" role="img" aria-label="%s">`, width, f.height, label)
	f.SVG = template.HTML(opening + body) //nolint:gosec // vgsvg escapes the text that it draws.
	return f, nil
}

func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	styleAxis(&p.X, wrap(xLabel, 48, 2))
	styleAxis(&p.Y, wrap(yLabel, 36, 2))
	grid := plotter.NewGrid()
	grid.Horizontal = draw.LineStyle{Color: faint, Width: 0.6}
	grid.Vertical = grid.Horizontal
	p.Add(grid)
	return p
}

func styleAxis(axis *plot.Axis, label string) {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}
	axis.Color = guide.Color
	axis.Padding = 0
	axis.Label.Text = label
	axis.Label.TextStyle.Font = sans
	axis.Label.TextStyle.Color = ink
	axis.Label.Padding = 5
	axis.Tick.Color = guide.Color
	axis.Tick.Length = 4
	axis.Tick.Label.Font = sans
	axis.Tick.Label.Color = ink
}

// A placer turns the coordinates of data into the canvas's.
type placer func(x, y float64) vg.Point

// A layer draws on a plot.
type layer func(c draw.Canvas, place placer)

// Plot implements plot.Plotter.
func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	placeX, placeY := p.Transforms(&c)
	l(c, func(x, y float64) vg.Point { return vg.Point{X: placeX(x), Y: placeY(y)} })
}

// drawDots draws many points in few bytes, as one path of empty strokes that the page rounds off.
func drawDots(c draw.Canvas, hue color.Color, diameter vg.Length, points ...vg.Point) {
	var path vg.Path
	for _, point := range points {
		path.Move(point)
		path.Line(point)
	}
	c.SetLineStyle(draw.LineStyle{Color: hue, Width: diameter})
	c.Stroke(path)
}

// drawable excludes NaN, and magnitudes whose ranges would overflow.
func drawable(x float64) bool { return math.Abs(x) < 1e150 }

// pairs returns the points whose coordinates are both drawable.
func pairs(x, y []float64) plotter.XYs {
	var points plotter.XYs
	for i := range min(len(x), len(y)) {
		if drawable(x[i]) && drawable(y[i]) {
			points = append(points, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return points
}

// wrap breaks a label into lines, after a space or a slash where it can, and cuts what won't fit.
func wrap(label string, columns, maxLines int) string {
	rest := []rune(strings.Join(strings.Fields(label), " "))
	var lines []string
	for len(rest) > columns {
		if len(lines) == maxLines-1 {
			rest = append(rest[:columns-1], '…')
			break
		}
		end := columns
		for i := columns / 3; i < columns; i++ {
			if rest[i] == ' ' || rest[i] == '/' {
				end = i + 1
			}
		}
		lines = append(lines, strings.TrimSpace(string(rest[:end])))
		rest = rest[end:]
	}
	return strings.Join(append(lines, strings.TrimSpace(string(rest))), "\n")
}

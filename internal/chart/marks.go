package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A layer draws in the data's area, given the map from data to the page.
type layer func(c draw.Canvas, at func(x, y float64) vg.Point)

func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	// A tenth of a point is finer than any screen, and keeps an SVG short.
	round := func(v vg.Length) vg.Length { return vg.Length(math.Round(10*min(max(float64(v), -1e6), 1e6)) / 10) }
	l(c, func(x, y float64) vg.Point { return vg.Point{X: round(toX(x)), Y: round(toY(y))} })
}

func trace(x, y []float64, at func(x, y float64) vg.Point) (points []vg.Point) {
	for i := range x {
		if !math.IsNaN(x[i]) && !math.IsNaN(y[i]) {
			points = append(points, at(x[i], y[i]))
		}
	}
	return points
}

// Points scatters translucent dots.
func (c *Chart) Points(x, y []float64, ink color.NRGBA) {
	// Dots share paths, at a quarter of the bytes; several paths still show where they pile up.
	const paths, radius = 8, 1.5
	c.Include(x, y)
	c.plot.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		var layers [paths]vg.Path
		for i, centre := range trace(x, y, at) {
			if canvas.Contains(centre) {
				addDot(&layers[i%paths], centre, radius)
			}
		}
		canvas.SetColor(Faint(ink, 0.4))
		for _, path := range layers {
			canvas.Fill(path)
		}
	}))
}

func addDot(path *vg.Path, centre vg.Point, radius vg.Length) {
	path.Move(centre.Add(vg.Point{X: radius}))
	for _, corner := range []vg.Point{{X: 0.5, Y: 0.87}, {X: -0.5, Y: 0.87}, {X: -1}, {X: -0.5, Y: -0.87}, {X: 0.5, Y: -0.87}} {
		path.Line(centre.Add(corner.Scale(radius)))
	}
	path.Close()
}

// Line joins points.
func (c *Chart) Line(x, y []float64, ink color.NRGBA) {
	c.Include(x, y)
	c.stroke(x, y, draw.LineStyle{Color: ink, Width: 1.6})
}

// Guide draws a dashed line of reference, which may run to infinity. It does not widen the axes.
func (c *Chart) Guide(x, y []float64) {
	c.stroke(x, y, draw.LineStyle{Color: Grey, Width: 0.8, Dashes: []vg.Length{3, 2}})
}

// Everywhere is the extent of a [Chart.Guide] that crosses the chart.
var Everywhere = []float64{math.Inf(-1), math.Inf(1)}

func (c *Chart) stroke(x, y []float64, style draw.LineStyle) {
	c.plot.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		canvas.StrokeLines(style, canvas.ClipLinesXY(trace(x, y, at))...)
	}))
}

// Band shades between two curves. It does not widen the axes.
func (c *Chart) Band(x, low, high []float64, ink color.NRGBA) {
	c.plot.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		back := trace(x, high, at)
		slices.Reverse(back)
		canvas.FillPolygon(Faint(ink, 0.18), canvas.ClipPolygonXY(append(trace(x, low, at), back...)))
	}))
}

// Range marks a value and its interval at one height.
func (c *Chart) Range(y, low, value, high float64, ink color.NRGBA) {
	c.Line([]float64{low, high}, []float64{y, y}, ink)
	c.Dot(value, y, ink)
}

// Dot marks one point.
func (c *Chart) Dot(x, y float64, ink color.NRGBA) {
	c.Include([]float64{x}, []float64{y})
	c.plot.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		canvas.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: 2.8, Shape: draw.CircleGlyph{}}, at(x, y))
	}))
}

// Bar runs from zero to a value at one height.
func (c *Chart) Bar(y, thickness, value float64, ink color.NRGBA) {
	c.Include([]float64{0, value}, nil)
	c.plot.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		canvas.SetColor(ink)
		canvas.Fill(vg.Rectangle{Min: at(0, y-thickness/2), Max: at(value, y+thickness/2)}.Path())
	}))
}

// Histogram outlines the percentage of the values in each of equal bins, given
// by their edges. NaN does not count.
func (c *Chart) Histogram(values, edges []float64, ink color.NRGBA) {
	shares, seen := make([]float64, len(edges)-1), 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			seen++
		}
		if bin := math.Floor((v - edges[0]) / (edges[1] - edges[0])); bin >= 0 && bin < float64(len(shares)) {
			shares[int(bin)] += 100
		}
	}
	x, y := []float64{edges[0]}, []float64{0}
	for bin, share := range shares {
		x, y = append(x, edges[bin], edges[bin+1]), append(y, share/seen, share/seen)
	}
	x, y = append(x, edges[len(shares)]), append(y, 0)
	c.Band(x, make([]float64, len(x)), y, ink)
	c.Include(x, y)
	c.stroke(x, y, draw.LineStyle{Color: ink, Width: 1})
}

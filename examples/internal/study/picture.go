package study

import (
	"image"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/causalflow/causalflow/internal/chart"
)

// shades run from white to deep blue. Few of them keep a file small.
var shades = func() (palette color.Palette) {
	const count = 16
	for i := range count {
		s := float64(i) / (count - 1)
		palette = append(palette, color.NRGBA{R: uint8(255 - 245*s*(2-s)), G: uint8(255 - 215*s), B: uint8(255 - 145*s*s), A: 255})
	}
	return palette
}()

// Picture draws a grid of shades from 0 to 1 under a title, at the given points to a cell. Row 0 is on top.
func Picture(title string, cols, rows int, cell vg.Length, shade func(col, row int) float64) chart.Panel {
	const margin, heading = 5, 14
	pixels := image.NewPaletted(image.Rect(0, 0, cols, rows), shades)
	for i := range pixels.Pix {
		pixels.Pix[i] = uint8(min(max(shade(i%cols, i/cols), 0), 1)*float64(len(shades)-1) + 0.5)
	}
	width, height := cell*vg.Length(cols), cell*vg.Length(rows)
	return chart.Panel{Title: title, Width: width + 2*margin, Height: height + heading + 2*margin, Draw: func(c draw.Canvas) {
		corner := c.Min.Add(vg.Point{X: margin, Y: margin})
		c.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: height})}, pixels)
		c.FillText(chart.Text(chart.BodyText, chart.Ink), corner.Add(vg.Point{Y: height + 2}), title)
	}}
}

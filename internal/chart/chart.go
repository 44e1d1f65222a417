package chart

import (
	"cmp"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The inks. Blue and Orange differ in every kind of colour vision, and in grey.
var (
	Ink    = color.NRGBA{R: 0x22, G: 0x28, B: 0x31, A: 0xff}
	Grey   = color.NRGBA{R: 0x6b, G: 0x74, B: 0x80, A: 0xff}
	Blue   = color.NRGBA{R: 0x16, G: 0x5d, B: 0xa8, A: 0xff}
	Orange = color.NRGBA{R: 0xdd, G: 0x6b, B: 0x10, A: 0xff}
	// Series tells up to six lines apart.
	Series = []color.NRGBA{Blue, Orange, {R: 0x00, G: 0x8f, B: 0x6b, A: 0xff}, {R: 0xb0, G: 0x4f, B: 0x94, A: 0xff}, Ink, {R: 0x56, G: 0xb4, B: 0xe9, A: 0xff}}
)

// Faint returns an ink at the given opacity.
func Faint(ink color.NRGBA, opacity float64) color.NRGBA {
	ink.A = uint8(255 * opacity)
	return ink
}

// The usual size of a chart fills a phone's width.
const (
	Width  = 260
	Height = 195

	margin = 6
)

// A Chart is a pair of axes under construction.
type Chart struct {
	title string
	plot  *plot.Plot
	key   []keyEntry
	rows  int // of a chart whose vertical axis has labels
}

type keyEntry struct {
	label string
	ink   color.NRGBA
}

// New starts a chart. The axes' labels may be empty.
func New(title, x, y string) *Chart {
	p := plot.New()
	p.BackgroundColor = nil
	for axis, label := range map[*plot.Axis]string{&p.X: x, &p.Y: y} {
		style := Text(BodyText, Ink)
		style.XAlign, style.YAlign = axis.Label.TextStyle.XAlign, axis.Label.TextStyle.YAlign
		axis.Label.TextStyle, axis.Label.Padding = style, 3
		axis.Label.Text = Fit(label, style, map[*plot.Axis]vg.Length{&p.X: Width - 60, &p.Y: Height - 65}[axis])
		style = Text(SmallText, Grey)
		style.XAlign, style.YAlign = axis.Tick.Label.XAlign, axis.Tick.Label.YAlign
		axis.Tick.Label, axis.Tick.Marker, axis.Tick.Length = style, plot.TickerFunc(roundTicks), 3
		axis.Color, axis.Tick.Color, axis.Padding = Grey, Grey, 0
	}
	return &Chart{title: title, plot: p}
}

// roundTicks marks three to six round values.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	power := math.Floor(math.Log10((high - low) / 2.5))
	step := math.Pow(10, power)
	for _, multiple := range []float64{5, 2} {
		if (high-low)/(multiple*step) >= 2.5 {
			step *= multiple
			break
		}
	}
	first := math.Ceil(low / step)
	for k := 0.0; k < 8 && (first+k)*step <= high; k++ {
		value := (first + k) * step
		label := strconv.FormatFloat(value+0, 'f', int(max(0, -power)), 64)
		if len(label) > 7 {
			digits := math.Floor(math.Log10(max(-low, high))) - power + 1
			label = strconv.FormatFloat(value+0, 'g', int(digits), 64)
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	// Long labels need twice the room.
	if len(ticks) > 4 && len(ticks[len(ticks)-1].Label) > 5 {
		for k := 1; k < len(ticks); k += 2 {
			ticks[k].Label = ""
		}
	}
	return ticks
}

// Key names an ink, in a line under the title.
func (c *Chart) Key(label string, ink color.NRGBA) { c.key = append(c.key, keyEntry{label, ink}) }

// Rows labels the vertical axis from the top down: row k lies at -k.
func (c *Chart) Rows(labels []string) {
	ticks := make(plot.ConstantTicks, len(labels))
	c.plot.Y.Tick.Label.Color = Ink
	for k, label := range labels {
		ticks[k] = plot.Tick{Value: -float64(k), Label: Fit(label, c.plot.Y.Tick.Label, 0.45*Width)}
	}
	c.plot.Y.Tick.Marker, c.plot.Y.Tick.Width, c.plot.Y.Width, c.rows = ticks, 0, 0, len(labels)
	c.Include(nil, []float64{0.5, 0.5 - float64(len(labels))})
	c.plot.Y.Label.Text, c.plot.Y.Tick.Length = "", 4
	c.plot.X.Label.Text = Fit(c.plot.X.Label.Text, c.plot.X.Label.TextStyle, 0.55*Width)
}

// Include widens the axes to show the finite ones among the values.
func (c *Chart) Include(x, y []float64) {
	for axis, values := range map[*plot.Axis][]float64{&c.plot.X: x, &c.plot.Y: y} {
		for _, v := range values {
			if finite(v) {
				axis.Min, axis.Max = min(axis.Min, v), max(axis.Max, v)
			}
		}
	}
}

// Frame sets what the axes span, whatever has been drawn.
func (c *Chart) Frame(left, right, bottom, top float64) {
	c.plot.X.Min, c.plot.X.Max, c.plot.Y.Min, c.plot.Y.Max = left, right, bottom, top
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Panel finishes the chart.
func (c *Chart) Panel() Panel {
	const line, rowHeight = 13, 15
	height := vg.Length(Height)
	if c.rows > 0 {
		height = 80 + rowHeight*vg.Length(max(c.rows, 3))
	}
	for _, axis := range []*plot.Axis{&c.plot.X, &c.plot.Y} {
		if !finite(axis.Max - axis.Min) { // Nothing was drawn.
			axis.Min, axis.Max = 0, 1
		}
		slack := cmp.Or(axis.Max-axis.Min, math.Abs(axis.Max), 1) / 50 // keeps a mark on the edge from being clipped
		axis.Min, axis.Max = axis.Min-slack, axis.Max+slack
	}
	return Panel{c.title, Width, height, func(canvas draw.Canvas) {
		canvas = draw.Crop(canvas, margin, -2*margin, margin, -margin)
		heading := bold(Text(titleText, Ink))
		heading.YAlign = text.YTop
		canvas.FillText(heading, vg.Point{X: canvas.Min.X, Y: canvas.Max.Y}, Fit(c.title, heading, canvas.Size().X))
		canvas.Max.Y -= line
		if c.key != nil {
			c.drawKey(canvas)
			canvas.Max.Y -= line
		}
		canvas.Max.Y -= margin
		c.plot.Draw(canvas)
	}}
}

func (c *Chart) drawKey(canvas draw.Canvas) {
	const swatch, gap = 7, 8
	style, at := Text(SmallText, Ink), vg.Point{X: canvas.Min.X, Y: canvas.Max.Y - 2}
	style.YAlign = text.YTop
	for k, entry := range c.key {
		canvas.SetColor(entry.ink)
		canvas.Fill(vg.Rectangle{Min: at.Sub(vg.Point{Y: swatch + 1.5}), Max: at.Add(vg.Point{X: swatch, Y: -1.5})}.Path())
		at.X += swatch + 3
		room := canvas.Max.X - at.X - vg.Length(len(c.key)-1-k)*(swatch+gap+24)
		label := Fit(entry.label, style, room)
		canvas.FillText(style, at, label)
		at.X += style.Width(label) + gap
	}
}

package report

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/words"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/linear"
)

// mostLabelledEdges is where numbers on the arrows start to hide them.
const mostLabelledEdges = 30

// A diagram is boxes and arrows, with a caption that explains them.
type diagram struct {
	boxes   []box
	arrows  []arrow
	caption []string
	size    vg.Point
}

type box struct {
	name         string
	latent       bool
	size, centre vg.Point
}

type arrow struct {
	from, to int
	kind     dag.EdgeKind
	weight   float64 // from 0 to 1
	ink      color.NRGBA
	label    string

	spline  []vg.Point // cubic Bézier pieces
	labelAt vg.Point
}

// box returns the number of the named box, which it adds if need be.
func (d *diagram) box(name string) int {
	if at := slices.IndexFunc(d.boxes, func(b box) bool { return b.name == name }); at >= 0 {
		return at
	}
	d.boxes = append(d.boxes, box{name: name})
	return len(d.boxes) - 1
}

func (d *diagram) connect(edge dag.Edge, weight float64, ink color.NRGBA, label string) {
	d.arrows = append(d.arrows, arrow{from: d.box(edge.From), to: d.box(edge.To), kind: edge.Kind, weight: min(weight, 1), ink: ink, label: label})
}

// graphDiagram draws every edge of a graph as the given function styles it.
func graphDiagram(graph *dag.Graph, style func(dag.Edge) (weight float64, ink color.NRGBA, label string)) *diagram {
	d := new(diagram)
	for _, name := range graph.Order() {
		at := d.box(name)
		d.boxes[at].latent = slices.Contains(graph.Latent(), name)
	}
	for _, edge := range graph.Edges() {
		weight, ink, label := 0.2, chart.Grey, ""
		if edge.Kind != dag.Bidirected {
			weight, ink, label = style(edge)
		}
		if len(graph.Edges()) > mostLabelledEdges {
			label = ""
		}
		d.connect(edge, weight, ink, label)
	}
	return d
}

// GraphFigure draws a discovered graph, with each edge's confidence.
func GraphFigure(ctx context.Context, found *discovery.Result) (Figure, error) {
	confidence := map[dag.Edge]float64{}
	for _, edge := range found.Edges {
		confidence[edge.InGraph()] = edge.Confidence
	}
	d := graphDiagram(found.Graph, func(edge dag.Edge) (float64, color.NRGBA, string) {
		return confidence[edge] / 2, chart.Blue, words.Percent(confidence[edge])
	})
	d.caption = []string{"Width and numbers: confidence.", "Dashed: undecided, along the best guess."}
	return d.figure(ctx, "The discovered graph")
}

// PathFigure draws the path diagram of a linear structural equation model.
func PathFigure(ctx context.Context, fit *linear.Result) (Figure, error) {
	d := &diagram{caption: []string{"Numbers: standardised estimates. Ovals: latent.", "Dotted: covariance. Orange: negative."}}
	for _, p := range fit.Parameters {
		edge := dag.Edge{From: p.LHS, To: p.RHS}
		switch {
		case p.Op == "=~":
			at := d.box(p.LHS)
			d.boxes[at].latent = true
		case p.Op == "~":
			edge.From, edge.To = p.RHS, p.LHS
		case p.Op == "~~" && p.LHS != p.RHS && !p.Exogenous && p.Estimate != 0:
			edge.Kind = dag.Bidirected
		default:
			continue
		}
		ink := inkOfSign(p.Estimate)
		if edge.Kind == dag.Bidirected {
			ink = chart.Grey
		}
		d.connect(edge, math.Abs(p.Standardised)/2, ink, fmt.Sprintf("%.2f", p.Standardised))
	}
	return d.figure(ctx, "The path diagram")
}

func inkOfSign(value float64) color.NRGBA {
	if value < 0 {
		return chart.Orange
	}
	return chart.Blue
}

func centred(size vg.Length) text.Style {
	style := chart.Text(size, chart.Ink)
	style.XAlign, style.YAlign = text.XCenter, text.YCenter
	return style
}

func (d *diagram) figure(ctx context.Context, title string) (Figure, error) {
	const margin, line, widestName = 10, 12, 130
	name, note := centred(chart.BodyText), chart.Text(chart.SmallText, chart.Grey)
	for k := range d.boxes {
		b := &d.boxes[k]
		b.name = chart.Fit(b.name, name, widestName)
		b.size = vg.Point{X: max(30, name.Width(b.name)+12), Y: 20}
		if b.latent {
			b.size = b.size.Scale(1.35)
		}
	}
	if err := d.layOut(ctx); err != nil {
		return Figure{}, err
	}
	width, footer := d.size.X, line*vg.Length(len(d.caption))
	for _, caption := range d.caption {
		width = max(width, note.Width(caption))
	}
	return Figure{[]chart.Panel{{Title: title, Width: width + 2*margin, Height: d.size.Y + footer + 2*margin, Draw: func(c draw.Canvas) {
		for k, caption := range d.caption {
			c.FillText(note, c.Min.Add(vg.Point{X: margin, Y: footer - line*vg.Length(k) - margin/2}), caption)
		}
		c.Push()
		defer c.Pop()
		c.Translate(c.Min.Add(vg.Point{X: margin + (width-d.size.X)/2, Y: margin + footer}))
		for _, a := range d.arrows {
			a.draw(c)
		}
		for _, a := range d.arrows {
			a.drawLabel(c)
		}
		for _, b := range d.boxes {
			b.draw(c)
			c.FillText(name, b.centre, b.name)
		}
	}}}}, nil
}

func (b box) draw(c draw.Canvas) {
	half := b.size.Scale(0.5)
	outline := vg.Rectangle{Min: b.centre.Sub(half), Max: b.centre.Add(half)}.Path()
	if b.latent {
		const corners = 48
		outline = vg.Path{{Type: vg.MoveComp, Pos: b.centre.Add(vg.Point{X: half.X})}}
		for k := 1; k < corners; k++ {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / corners)
			outline.Line(b.centre.Add(vg.Point{X: half.X * vg.Length(cos), Y: half.Y * vg.Length(sin)}))
		}
		outline.Close()
	}
	c.SetColor(color.NRGBA{R: 0xf3, G: 0xf6, B: 0xfa, A: 0xff})
	c.Fill(outline)
	c.SetLineStyle(draw.LineStyle{Color: chart.Grey, Width: 0.7})
	c.Stroke(outline)
}

func (a arrow) draw(c draw.Canvas) {
	if len(a.spline) < 4 {
		return
	}
	style, spline := draw.LineStyle{Color: a.ink, Width: 0.7 + 2.6*vg.Length(a.weight)}, slices.Clone(a.spline)
	drawHead(c, spline, style)
	switch a.kind {
	case dag.Undecided:
		style.Dashes = []vg.Length{5, 3}
	case dag.Bidirected:
		style.Dashes = []vg.Length{1.5, 2}
		slices.Reverse(spline)
		drawHead(c, spline, style)
	case dag.Directed:
	}
	var path vg.Path
	path.Move(spline[0])
	for k := 1; k+2 < len(spline); k += 3 {
		path.CubeTo(spline[k], spline[k+1], spline[k+2])
	}
	c.SetLineStyle(style)
	c.Stroke(path)
}

// drawLabel clears its ground first, since other arrows may pass behind it.
func (a arrow) drawLabel(c draw.Canvas) {
	if a.label == "" {
		return
	}
	style := centred(chart.SmallText)
	style.Color = a.ink
	half := vg.Point{X: style.Width(a.label) / 2, Y: chart.SmallText / 2}
	c.SetColor(color.White)
	c.Fill(vg.Rectangle{Min: a.labelAt.Sub(half), Max: a.labelAt.Add(half)}.Path())
	c.FillText(style, a.labelAt, a.label)
}

// drawHead tips the spline's end, and pulls the end back so that it does not blunt the tip.
func drawHead(c draw.Canvas, spline []vg.Point, style draw.LineStyle) {
	last := len(spline) - 1
	tip, size := spline[last], 5+1.2*style.Width
	back := spline[last-1].Sub(tip)
	for k := last - 2; k >= 0 && math.Hypot(float64(back.X), float64(back.Y)) < float64(size); k-- {
		back = spline[k].Sub(tip)
	}
	back = back.Scale(size / vg.Length(math.Hypot(float64(back.X), float64(back.Y))+1e-9))
	side := vg.Point{X: -back.Y, Y: back.X}.Scale(0.42)
	c.FillPolygon(style.Color, []vg.Point{tip, tip.Add(back).Add(side), tip.Add(back).Sub(side)})
	spline[last], spline[last-1] = tip.Add(back.Scale(0.9)), spline[last-1].Add(back.Scale(0.6))
}

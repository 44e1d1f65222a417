package report

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/goccy/go-graphviz"
	"gonum.org/v1/plot/vg"

	"github.com/causalflow/causalflow/scm/dag"
)

// Past these, a drawing helps nobody and takes long to lay out.
const (
	mostDrawnNodes = 200
	mostDrawnEdges = 800
)

// layOut has Graphviz place the boxes and route the arrows. It sees only
// numbers and sizes, so no user's text is ever parsed as DOT.
func (d *diagram) layOut(ctx context.Context) error {
	if len(d.boxes) > mostDrawnNodes || len(d.arrows) > mostDrawnEdges {
		return fmt.Errorf("cannot draw %d variables and %d edges: the limits are %d and %d; choose fewer columns", len(d.boxes), len(d.arrows), mostDrawnNodes, mostDrawnEdges)
	}
	engine, err := graphviz.New(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	graph, err := graphviz.ParseBytes(d.dot())
	if err != nil {
		return err
	}
	defer graph.Close()
	var plain bytes.Buffer
	if err := engine.Render(ctx, graph, "plain", &plain); err != nil {
		return err
	}
	for line := range strings.Lines(plain.String()) {
		d.place(strings.Fields(line))
	}
	return nil
}

func (d *diagram) dot() []byte {
	var dot bytes.Buffer
	dot.WriteString(`digraph { graph [nodesep=0.22, ranksep=0.34]; node [fixedsize=true, label=""]; edge [dir=none, fontsize=11];`)
	for k, b := range d.boxes {
		shape := "box"
		if b.latent {
			shape = "ellipse"
		}
		fmt.Fprintf(&dot, "%d [shape=%s, width=%.3f, height=%.3f];", k, shape, b.size.X/vg.Inch, b.size.Y/vg.Inch)
	}
	for k, a := range d.arrows {
		// The colour carries the arrow's number through to the output.
		fmt.Fprintf(&dot, `%d -> %d [color="#%06d", constraint=%t, label="%s"];`, a.from, a.to, k, a.kind != dag.Bidirected, strings.Repeat("0", len(a.label)))
	}
	return append(dot.Bytes(), '}')
}

// place reads one line of Graphviz's plain format.
func (d *diagram) place(fields []string) {
	whole := func(text string) int {
		n, _ := strconv.Atoi(strings.Trim(text, `"#`))
		return n
	}
	point := func(at int) vg.Point {
		x, _ := strconv.ParseFloat(fields[at], 64)
		y, _ := strconv.ParseFloat(fields[at+1], 64)
		return vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(vg.Inch)
	}
	switch fields[0] {
	case "graph":
		d.size = point(2)
	case "node":
		d.boxes[whole(fields[1])].centre = point(2)
	case "edge":
		a, points := &d.arrows[whole(fields[len(fields)-1])], whole(fields[3])
		for k := range points {
			a.spline = append(a.spline, point(4+2*k))
		}
		if a.label != "" {
			a.labelAt = point(4 + 2*points + 1)
		}
	}
}

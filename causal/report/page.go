package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/atomicfile"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/internal/words"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
)

// These keep a page under 3 MB, whatever the table.
const (
	pagePanels = 72
	pagePoints = 12_000
)

//go:embed page.html
var pageText string

// A page is what the template shows.
type page struct {
	*Report
	Source, Command, DataHash string
	Rows                      int
	Seed                      uint64

	Graph      chart.Panel
	Edges      []edgeRow
	Discovered bool
	Equations  []equation
	Undrawn    int
	Diagnosis  *causal.Diagnosis
	Effects    []effectRow
	EffectRows int
	Forest     []chart.Panel
	WhatIf     *causal.Answer
	Changes    []chart.Panel
}

type edgeRow struct {
	From, To, Trend      string
	Strength, Confidence float64
	Undecided            bool
}

type equation struct {
	scm.Node
	Panels []chart.Panel
}

type effectRow struct {
	Cause, Outcome string
	Result         *causal.EffectResult
	Refusal        error
}

// WriteFile saves the report as one HTML page that loads nothing else, whole or not at all.
func (r *Report) WriteFile(ctx context.Context, path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return r.Write(ctx, w) })
}

// Write is [Report.WriteFile] to a stream.
func (r *Report) Write(ctx context.Context, w io.Writer) (err error) {
	p := &page{
		Report: r, Source: filepath.Base(cmp.Or(r.data.Source(), "the table")), Command: r.opts.Command, DataHash: r.opts.DataHash,
		Rows: r.data.Rows(), Seed: r.opts.Fit.Seed, Discovered: r.found != nil, Diagnosis: r.diagnosis, EffectRows: min(r.data.Rows(), effectRows),
	}
	figure, err := r.GraphFigure(ctx)
	if err != nil {
		return err
	}
	p.Graph = figure.panels[0]
	p.listEdges()
	p.drawEquations()
	p.listEffects()
	if r.whatIf != nil {
		p.WhatIf, p.Changes = r.whatIf.Answer, CounterfactualFigure(r.whatIf.facts, r.whatIf.Rows, r.whatIf.Changes).panels
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"number": words.Number, "signed": words.Signed, "percent": words.Percent, "p": words.PValue, "count": words.Count,
		"join": func(names []string) string { return strings.Join(names, ", ") }, "isNaN": math.IsNaN,
		"svg": func(panel chart.Panel) template.HTML { return template.HTML(panel.SVG()) }, //nolint:gosec // SVG escapes its text.
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

// GraphFigure draws the model's graph, with the strength and the sign of each edge.
func (r *Report) GraphFigure(ctx context.Context) (Figure, error) {
	d := graphDiagram(r.Model.Graph(), func(edge dag.Edge) (float64, color.NRGBA, string) {
		l := r.links[slices.IndexFunc(r.links, func(l link) bool { return l.From == edge.From && l.To == edge.To })]
		return l.strength, map[float64]color.NRGBA{1: chart.Blue, 0: chart.Grey, -1: chart.Orange}[l.trend], fmt.Sprintf("%.2f", l.strength)
	})
	for k, edge := range r.Model.Graph().Edges() {
		if r.isGuess(edge) {
			d.arrows[k].kind = dag.Undecided
		}
	}
	return d.figure(ctx, "The causal graph")
}

func (p *page) listEdges() {
	for _, l := range p.links {
		row := edgeRow{From: l.From, To: l.To, Strength: l.strength, Undecided: l.Kind == dag.Undecided, Confidence: math.NaN()}
		row.Trend = map[float64]string{1: "raises", 0: "affects", -1: "lowers"}[l.trend]
		for k := 0; p.found != nil && k < len(p.found.Edges); k++ {
			if p.found.Edges[k].InGraph() == l.Edge {
				row.Confidence = p.found.Edges[k].Confidence
			}
		}
		p.Edges = append(p.Edges, row)
	}
}

func (p *page) drawEquations() {
	drawn := p.links[:min(len(p.links), pagePanels)]
	p.Undrawn = len(p.links) - len(drawn)
	points := min(mostPoints, pagePoints/max(1, len(drawn)))
	sample := p.Model.Sample(5*drawnRows, rand.New(rand.NewPCG(p.Seed, 1))).Values
	for j, n := range p.Model.Nodes() {
		e := equation{Node: n}
		if len(n.Parents) == 0 && j < pagePanels {
			e.Panels = append(e.Panels, rootPanel(n, p.world.Values[j], sample[j]))
		}
		for _, l := range drawn {
			if l.to == j {
				e.Panels = append(e.Panels, sectionOf(p.Model, p.world, l).panel(points))
			}
		}
		p.Equations = append(p.Equations, e)
	}
}

func rootPanel(n scm.Node, data, sample []float64) chart.Panel {
	if n.Values == nil {
		return histograms(n.Name, data, sample, "data", "model")
	}
	share := func(column []float64, level float64) float64 {
		return float64(floats.Count(func(x float64) bool { return x == level }, column)) / float64(len(column))
	}
	var levels []causal.LevelChange
	for _, level := range commonest(n.Variable, data, mostLevels+1) {
		levels = append(levels, causal.LevelChange{Level: n.Spell(level), Before: share(data, level), After: share(sample, level)})
	}
	return shares(n.Name, levels, "data", "model")
}

// listEffects draws the effects on each outcome together, since they share its units.
func (p *page) listEffects() {
	forests := map[string]*forest{}
	var outcomes []string
	for _, e := range p.effects {
		p.Effects = append(p.Effects, effectRow{e.link.From, e.link.To, e.EffectResult, e.refusal})
		if e.refusal != nil {
			continue
		}
		if forests[e.Outcome] == nil {
			forests[e.Outcome], outcomes = newForest("Effects on "+e.outcome(), "average change", e.Level), append(outcomes, e.Outcome)
		}
		forests[e.Outcome].add(e.Treatment, e.Estimate)
	}
	for _, outcome := range outcomes {
		p.Forest = append(p.Forest, forests[outcome].panel())
	}
}

// Command schooling estimates what a year of school adds to the log wage in
// Card's data, where ability is hidden and growing up near a college is an instrument.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/internal/chart"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/table"
)

// covariates are the textbook's. The first region is the baseline.
var covariates = strings.Fields("exper expersq black smsa south smsa66 reg662 reg663 reg664 reg665 reg666 reg667 reg668 reg669")

// An analysis with no instrument takes nothing to be hidden.
type analysis struct {
	name, instrument string
	family           mechanism.Family
}

var analyses = []analysis{
	{"adjustment alone", "", mechanism.Auto},
	{"near a four-year college", "nearc4", mechanism.Auto},
	{"the same, all linear", "nearc4", mechanism.Linear},
	{"near a two-year college", "nearc2", mechanism.Auto},
}

func main() {
	var dir string
	study.DataFlag(&dir)
	plot := flag.String("plot", "", "draw the estimates in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error { return run(ctx, out, dir, *plot) })
}

func run(ctx context.Context, out io.Writer, dir, plot string) error {
	if dir == "" {
		return errors.New("this study needs Card's data; pass --data")
	}
	data, err := table.ReadFile(filepath.Join(dir, "data", "effects", "card", "card.csv"))
	if err != nil {
		return err
	}
	results, figure := study.NewTable("analysis", "effect of a year", "95% interval", "first-stage F"), chart.New("A year of school", "change in log wage", "")
	var names []string
	for k, a := range analyses {
		r, err := a.effect(ctx, data)
		if err != nil {
			return err
		}
		strength := "-"
		if r.Cause != nil {
			strength = fmt.Sprintf("%.1f", r.Cause.Strength)
		}
		results.Add(a.name, fmt.Sprintf("%.3f", r.Value), fmt.Sprintf("%.3f to %.3f", r.Low, r.High), strength)
		figure.Range(-float64(k), r.Low, r.Value, r.High, chart.Blue)
		names = append(names, a.name)
	}
	results.Print(out)
	if err := askModel(ctx, out, data); err != nil || plot == "" {
		return err
	}
	figure.Rows(names)
	figure.Guide([]float64{0, 0}, []float64{1, -float64(len(names))})
	figure.Frame(-0.1, 0.5, 0.5-float64(len(names)), 0.5)
	return figure.Panel().WriteFile(plot)
}

func (a analysis) graph() (*dag.Graph, error) {
	edges := []dag.Edge{{From: "educ", To: "lwage"}}
	for _, name := range covariates {
		edges = append(edges, dag.Edge{From: name, To: "educ"}, dag.Edge{From: name, To: "lwage"})
	}
	if a.instrument != "" {
		edges = append(edges, dag.Edge{From: a.instrument, To: "educ"}, dag.Edge{From: "educ", To: "lwage", Kind: dag.Bidirected})
	}
	return dag.New(nil, edges)
}

// effect compares 13 years of school with 12.
func (a analysis) effect(ctx context.Context, data *table.Table) (*causal.EffectResult, error) {
	graph, err := a.graph()
	if err != nil {
		return nil, err
	}
	question := causal.EffectOptions{Treatment: "educ", Outcome: "lwage", From: "12", To: "13", Options: scm.Options{Family: a.family}}
	return causal.Effect(ctx, data, graph, question)
}

// askModel puts the question to a whole model, for the population and for each man.
func askModel(ctx context.Context, out io.Writer, data *table.Table) error {
	graph, err := analyses[1].graph()
	if err != nil {
		return err
	}
	model, err := scm.Fit(ctx, data, graph, scm.Options{})
	if err != nil {
		return err
	}
	population, err := causal.Intervene(ctx, model, 0, causal.Shift("educ", 1))
	if err != nil {
		return err
	}
	_, refusal := causal.Counterfactual(ctx, model, data, causal.Shift("educ", 1))
	fmt.Fprintf(out, "intervene: %+.3f\ncounterfactual: %v\n", population.Changes[1].Change, refusal)
	return nil
}

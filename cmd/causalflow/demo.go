package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/discovery"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
	"github.com/causalflow/causalflow/scm/table"
)

const (
	demoRows    = 2000
	demoShown   = 5
	demoOutcome = "yield_t"
)

func newDemoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Discover, fit and answer on a simulation, beside the true values",
		Long: `Demo simulates fields whose causes are known, discovers their graph from the
table alone, fits a model, and asks what each field would have yielded with more
irrigation. -o saves the table, so that you can try the other commands on it.`,
		Example: `  causalflow demo
  causalflow demo -o fields.csv`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := runDemo(cmd.Context(), a.seed)
			if err == nil && a.output != "" {
				err = table.WriteFile(a.output, d.data)
			}
			if err != nil {
				return err
			}
			return a.answer(d, func(p *page) {
				d.print(p)
				p.saved(a, "the simulated table")
			})
		},
	}
	a.tableFlag(cmd, "write the simulated table to `FILE`")
	return cmd
}

type demo struct {
	TrueGraph string           `json:"true_graph"`
	Edges     []discovery.Edge `json:"edges"`
	Estimate  *causal.Answer   `json:"estimate"`
	Truth     *causal.Answer   `json:"truth"`

	data  *table.Table
	found *discovery.Result
	model *scm.Model
}

func runDemo(ctx context.Context, seed uint64) (d *demo, err error) {
	truth, more := simulate.Farm(), causal.Scale("irrigation_mm", 1.2)
	d = &demo{TrueGraph: truth.Graph().String(), data: simulate.Rows(truth, demoRows, seed)}
	if d.found, err = discovery.Graph(ctx, d.data, discovery.Options{Seed: seed}); err != nil {
		return nil, err
	}
	d.Edges = d.found.Edges
	if d.model, err = scm.Fit(ctx, d.data, d.found.Graph.BestGuess(), scm.Options{Seed: seed}); err != nil {
		return nil, err
	}
	if d.Estimate, err = causal.Counterfactual(ctx, d.model, d.data, more); err != nil {
		return nil, err
	}
	d.Truth, err = causal.Counterfactual(ctx, truth, d.data, more)
	return d, err
}

func (d *demo) print(p *page) {
	p.linef("Simulated %s, whose true graph is %s", count(demoRows, "field"), d.TrueGraph)
	p.gap()
	p.linef("1. What causes what?")
	p.gap()
	p.discovered(d.found)
	p.gap()
	p.linef("2. By what equations?")
	p.gap()
	describeFit(d.model, demoRows).print(p)
	p.gap()
	p.linef("3. What would each field have yielded with %s?", d.Estimate.Policy())
	p.gap()
	rows := make([][]string, demoShown+1)
	for i := range demoShown {
		rows[i] = []string{strconv.Itoa(i + 1)}
	}
	rows[demoShown] = []string{"mean"}
	for _, t := range []*table.Table{d.data, d.Estimate.Rows, d.Truth.Rows} {
		column, _ := t.Column(demoOutcome) // The simulation has this column, of numbers.
		yields, _ := column.Numbers()
		for i := range demoShown {
			rows[i] = append(rows[i], number(yields[i]))
		}
		rows[demoShown] = append(rows[demoShown], number(stat.Mean(yields, nil)))
	}
	p.table([]string{"field", "as it was", "estimated", "true"}, rows)
}

package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/internal/words"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/table"
)

type interveneFlags struct {
	queryFlags
	model   string
	given   []string
	samples int
}

func newInterveneCommand(a *app) *cobra.Command {
	var flags interveneFlags
	cmd := &cobra.Command{
		Use:   "intervene --model MODEL --do INTERVENTION",
		Short: "Give the distribution of every variable under an intervention",
		Long: `Intervene samples the population from a model, applies the interventions, and
compares the two. --given picks the units by their values beforehand. Without
--do, it samples the model as it is.`,
		Example: `  causalflow intervene --model cars.model --do weight=2500
  causalflow intervene --model care.model --do dose=10 --given sex=female --given 'age>65'
  causalflow intervene --model care.model --do dose+=5 -n 100000 -o samples.csv`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd.Context(), a) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.model, "model", "", "a `MODEL` file saved by fit")
	cmd.Flags().StringArrayVar(&flags.given, "given", nil, "sample only units that meet a `CONDITION` such as z=1 or 'age>65'; repeat for several")
	cmd.Flags().IntVarP(&flags.samples, "samples", "n", causal.DefaultSamples, "draw `N` samples")
	_ = cmd.MarkFlagRequired("model") // It fails only for an unknown flag.
	a.plotFlag(cmd, "each distribution without and with the intervention")
	a.tableFlag(cmd, "write the samples to `FILE`")
	return cmd
}

func (f *interveneFlags) run(ctx context.Context, a *app) error {
	if f.samples < 1 {
		return usagef("-n must be at least 1")
	}
	model, err := scm.Load(f.model)
	if err != nil {
		return err
	}
	query, err := f.query(a, model, model.Graph().Nodes())
	if err != nil {
		return err
	}
	if query.Given, err = parseConditions(f.given, model.Graph().Nodes()); err != nil {
		return err
	}
	result, err := query.Intervene(ctx, model, f.samples)
	if err == nil {
		err = a.draw(func() (report.Figure, error) { return report.InterventionFigure(result), nil })
	}
	if err == nil && a.output != "" {
		err = table.WriteFile(a.output, result.After)
	}
	if err != nil {
		return err
	}
	a.warn(result.Warnings...)
	return a.answer(result, func(p *page) {
		p.distribution(result)
		p.saved(a, "the samples")
	})
}

func (p *page) distribution(d *causal.Distribution) {
	units := count(d.Rows, "sampled unit")
	if len(d.Given) > 0 {
		units += " with " + words.And(d.Given, causal.Condition.String)
	}
	p.linef("With %s (%s):", d.Policy(), units)
	p.gap()
	p.changes(d.Changes, "without", "with")
	var rows [][]string
	for _, s := range d.Spreads {
		if len(d.Do) == 0 || slices.ContainsFunc(d.Changes, func(c causal.Change) bool { return c.Variable == s.Variable }) {
			rows = append(rows, []string{s.Variable, number(s.Mean), number(s.SD), number(s.Q05), number(s.Median), number(s.Q95)})
		}
	}
	if rows != nil {
		p.table([]string{"spread of", "mean", "sd", "5%", "median", "95%"}, rows)
	}
	p.identification(d.Identification)
}

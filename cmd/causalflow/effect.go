package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/dag"
	"github.com/causalflow/causalflow/scm/table"
)

type effectFlags struct {
	fitFlags
	causal.EffectOptions
	adjustFor, mediators []string
}

func newEffectCommand(a *app) *cobra.Command {
	var f effectFlags
	cmd := &cobra.Command{
		Use:   "effect DATA (--graph GRAPH | --adjust-for A,B) --treatment T --outcome Y",
		Short: "Estimate the effect of a treatment on an outcome, with its interval",
		Long: `Effect estimates how the mean outcome would differ between two values of the
treatment. It first checks that the graph lets the data answer, and names the
route and its assumptions. For a randomised treatment, pass --adjust-for ''.`,
		Example: `  causalflow effect care.csv --adjust-for age,sex --treatment drug --outcome recovery
  causalflow effect care.csv --graph care.dot --treatment dose --outcome recovery --from 10 --to 20 --curve
  causalflow effect jobs.csv --adjust-for age --treatment course --outcome pay --mediator skill --by region`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.run(cmd.Context(), a, args[0], cmd.Flags().Changed("graph"))
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.adjustFor, "adjust-for", nil, "in place of a graph, all common `CAUSES` of treatment and outcome, as a,b")
	flags.StringVar(&f.Treatment, "treatment", "", "the `COLUMN` to change")
	flags.StringVar(&f.Outcome, "outcome", "", "the `COLUMN` on which to measure the effect")
	flags.StringVar(&f.From, "from", "", "the treatment's `VALUE` to compare against; two levels need none")
	flags.StringVar(&f.To, "to", "", "the treatment's `VALUE` whose effect is wanted")
	flags.StringVar(&f.OutcomeLevel, "outcome-level", "", "measure the effect on the probability of this `LEVEL` of the outcome")
	flags.BoolVar(&f.OnTreated, "on-treated", false, "average over the treated rows only")
	flags.StringVar(&f.By, "by", "", "add the effect at each level, or in each quarter, of a `COLUMN`")
	flags.BoolVar(&f.Curve, "curve", false, "add the dose-response curve")
	flags.Float64SliceVar(&f.Quantiles, "quantiles", nil, "add the effect on these `QUANTILES` of the outcome, as 0.1,0.5,0.9")
	flags.StringArrayVar(&f.mediators, "mediator", nil, "add the natural direct effect, and the indirect one through these `COLUMNS`")
	flags.BoolVar(&f.Necessity, "necessity", false, "add the probabilities of necessity and sufficiency, with their bounds")
	flags.BoolVar(&f.Sensitivity, "sensitivity", false, "add the effect under each degree of hidden confounding")
	flags.StringVar(&f.Cluster, "cluster", "", "`COLUMN` whose equal values mark rows that are not independent")
	flags.Float64Var(&f.Level, "level", 0.95, "the `COVERAGE` of the intervals")
	flags.BoolVar(&f.Extrapolate, "extrapolate", false, "answer even far outside the data, or without overlap")
	a.plotFlag(cmd, "the effects with their intervals")
	a.tableFlag(cmd, "write DATA's rows, with each one's expected effect, to `FILE`")
	cmd.MarkFlagsOneRequired("graph", "adjust-for")
	cmd.MarkFlagsMutuallyExclusive("graph", "adjust-for")
	_ = cmd.MarkFlagRequired("treatment") // They fail only for an unknown flag.
	_ = cmd.MarkFlagRequired("outcome")
	return cmd
}

func (f *effectFlags) run(ctx context.Context, a *app, path string, hasGraph bool) (err error) {
	opts := f.EffectOptions
	if opts.Options, err = f.options(a); err != nil {
		return err
	}
	var graph *dag.Graph
	if hasGraph {
		if graph, err = f.loadGraph(); err != nil {
			return err
		}
	}
	data, err := a.readTable(path)
	if err != nil {
		return err
	}
	opts.AdjustFor, opts.Mediators = splitNames(f.adjustFor, data), splitNames(f.mediators, data)
	result, err := causal.Effect(ctx, data, graph, opts)
	if err == nil {
		err = a.draw(func() (report.Figure, error) { return report.EffectFigure(result), nil })
	}
	if err == nil && a.output != "" {
		if result.Table == nil {
			return fmt.Errorf("the %s route gives no effects for rows here, so there is nothing for -o to write; leave it out", result.Route)
		}
		err = table.WriteFile(a.output, result.Table)
	}
	if err != nil {
		return err
	}
	a.warn(result.Warnings...)
	return a.answer(result, func(p *page) {
		p.effect(result)
		if result.Table != nil {
			p.saved(a, "each row's effect")
		}
	})
}

// splitNames splits lists at their commas, but for those inside a column's name.
func splitNames(lists []string, data *table.Table) (names []string) {
	clean := func(parts []string) string { return strings.Trim(strings.Join(parts, ","), ` "`) }
	for _, list := range lists {
		for parts := strings.Split(list, ","); len(parts) > 0; {
			end := len(parts)
			for end > 1 && !data.Has(clean(parts[:end])) {
				end--
			}
			if name := clean(parts[:end]); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
			parts = parts[end:]
		}
	}
	return names
}

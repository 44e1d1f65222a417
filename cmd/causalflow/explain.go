package main

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/scm/table"
)

type explainFlags struct {
	modelFlags
	outcome string
	rows    []int
	top     int
}

func newExplainCommand(a *app) *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain DATA (--model MODEL | --graph GRAPH) --outcome Y",
		Short: "Say which variables account for each unusual outcome",
		Long: `Explain divides a row's distance from the expected outcome among the variables
upstream of it. Each gets the part that is due to its own noise: to what its
parents do not account for. The parts are Shapley values, in the outcome's units.

-o explains every row, and writes DATA with the columns "tail" and "due_to_x".`,
		Example: `  causalflow explain spike.csv --model service.model --outcome latency
  causalflow explain cars.csv --graph cars.dot --outcome mpg --row 12 --row 323`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd.Context(), a, args[0]) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.outcome, "outcome", "", "the variable `Y` to explain")
	cmd.Flags().IntSliceVar(&flags.rows, "row", nil, "explain only row `N`, counted from 1 below the header; repeat for several")
	cmd.Flags().IntVar(&flags.top, "top", 10, "show the `N` most unusual rows")
	_ = cmd.MarkFlagRequired("outcome") // It fails only for an unknown flag.
	a.plotFlag(cmd, "what accounts for the most unusual rows")
	a.tableFlag(cmd, "write every row's contributions to `FILE`")
	return cmd
}

func (f *explainFlags) run(ctx context.Context, a *app, path string) error {
	if f.top < 1 {
		return usagef("--top must be at least 1")
	}
	model, data, err := f.load(ctx, a, path)
	if err != nil {
		return err
	}
	shown := max(f.top, len(f.rows))
	opts := causal.ExplainOptions{Seed: a.seed, Progress: a.progress("Explaining")}
	for _, row := range f.rows {
		opts.Rows = append(opts.Rows, row-1)
	}
	if a.output == "" {
		opts.Top = shown
	}
	e, err := causal.Explain(ctx, model, data, f.outcome, opts)
	if err == nil {
		err = a.draw(func() (report.Figure, error) { return report.ExplanationFigure(e), nil })
	}
	if err == nil && a.output != "" {
		err = table.WriteFile(a.output, e.Table(data))
	}
	if err != nil {
		return err
	}
	e.Rows = e.Rows[:min(shown, len(e.Rows))]
	return a.answer(e, func(p *page) {
		p.explanation(e)
		p.saved(a, "every row's contributions")
	})
}

func (p *page) explanation(e *causal.Explanation) {
	p.linef("%s is expected to be %s. Most unusual first, each row's distance from that is due to:", e.Outcome, number(e.Expected))
	p.gap()
	var rows [][]string
	for _, a := range e.Rows {
		rows = append(rows, []string{strconv.Itoa(a.Row), number(a.Value), percent(a.Tail), signed(a.Value - e.Expected), mainSources(e.Sources, a.Contributions)})
	}
	p.table([]string{"row", e.Outcome, "as far out", "distance", "own noise of"}, rows)
}

// mainSources lists the largest contributions, and sums the rest.
func mainSources(sources []string, contributions []float64) string {
	const mostShown = 3
	order := make([]int, len(sources))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(contributions[b]), math.Abs(contributions[a])) })
	var parts []string
	rest := 0.0
	for rank, k := range order {
		if rank < mostShown || len(order) == mostShown+1 {
			parts = append(parts, sources[k]+" "+signed(contributions[k]))
		} else {
			rest += contributions[k]
		}
	}
	if len(parts) < len(order) {
		parts = append(parts, "the rest "+signed(rest))
	}
	return strings.Join(parts, ", ")
}

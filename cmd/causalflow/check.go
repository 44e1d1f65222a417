package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/causalflow/causalflow/causal"
)

func newCheckCommand(a *app) *cobra.Command {
	var flags modelFlags
	cmd := &cobra.Command{
		Use:   "check DATA (--graph GRAPH | --model MODEL)",
		Short: "Test whether the data contradict the graph or its equations",
		Long: `Check tests the independencies that the graph implies, each variable's noise
against its parents, and each equation's calibration on held-out rows. It names
the missing edge or the poor fit. With --model, give rows that it has not seen.

A contradiction is an answer, so the exit status is 0; scripts can read
"contradicted" from --json.`,
		Example: `  causalflow check cars.csv --graph 'year -> weight -> mpg'
  causalflow check this-month.csv --model service.model --json`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return runCheck(cmd.Context(), a, &flags, args[0]) },
	}
	flags.register(cmd)
	return cmd
}

func runCheck(ctx context.Context, a *app, flags *modelFlags, path string) error {
	model, data, err := flags.load(ctx, a, path)
	if err != nil {
		return err
	}
	d, err := causal.Check(ctx, model, data, causal.CheckOptions{Fresh: flags.model != "", Intervened: flags.intervened, Seed: a.seed})
	if err != nil {
		return err
	}
	return a.answer(d, func(p *page) {
		for _, sentence := range d.Verdict {
			p.linef("%s", sentence)
		}
		p.independencies(d.Independencies)
		p.mechanismTests(d.Mechanisms)
	})
}

func (p *page) independencies(tests []causal.IndependenceTest) {
	const mostShown = 10
	if len(tests) == 0 {
		return
	}
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b causal.IndependenceTest) int { return cmp.Compare(b.Strength, a.Strength) })
	var rows [][]string
	for _, t := range tests[:min(len(tests), mostShown)] {
		rows = append(rows, []string{t.A + " and " + t.B, strings.Join(t.Given, ", "), pValue(t.P), passOrFail(t.Failed)})
	}
	p.gap()
	p.table([]string{"should be independent", "given", "p", ""}, rows)
	if rest := len(tests) - len(rows); rest > 0 {
		p.linef("  and %s, with less dependence", count(rest, "more pair"))
	}
}

func (p *page) mechanismTests(tests []causal.MechanismTest) {
	var rows [][]string
	for _, t := range tests {
		parentP := "-"
		if t.Parent != "" {
			parentP = pValue(t.ParentP)
		}
		rows = append(rows, []string{t.Variable, percent(t.Within50), percent(t.Within90), pValue(t.CalibrationP), parentP, passOrFail(t.Miscalibrated || t.MissesParent)})
	}
	p.gap()
	p.table([]string{"equation of", "in 50% interval", "in 90% interval", "calibration p", "noise vs parents p", ""}, rows)
}

func passOrFail(failed bool) string {
	if failed {
		return "fails"
	}
	return "ok"
}

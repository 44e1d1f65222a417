// Smoking estimates how much weight people gain by quitting smoking, from the NHEFS cohort.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/examples/internal/study"
)

func main() {
	var dir string
	study.DataFlag(&dir)
	plot := flag.String("plot", "", "draw the effects in this SVG or PNG `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		result, err := estimate(ctx, dir)
		if err != nil {
			return err
		}
		describe(out, result)
		if *plot == "" {
			return nil
		}
		return report.EffectFigure(result).WriteFile(*plot)
	})
}

func estimate(ctx context.Context, dir string) (*causal.EffectResult, error) {
	data, err := study.ReadEffects(dir, "nhefs/nhefs.csv")
	if err != nil {
		return nil, err
	}
	return causal.Effect(ctx, data, nil, causal.EffectOptions{
		Treatment: "qsmk", Outcome: "wt82_71",
		AdjustFor: []string{"sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"},
		By:        "age", Quantiles: []float64{0.1, 0.5, 0.9}, Sensitivity: true,
	})
}

func describe(out io.Writer, r *causal.EffectResult) {
	results := study.NewTable("Effect of quitting on", "kg", "95% interval")
	add := func(what string, e causal.Estimate) {
		results.Add(what, fmt.Sprintf("%.2f", e.Value), fmt.Sprintf("%.2f to %.2f", e.Low, e.High))
	}
	add("the mean gain", r.Estimate)
	for _, group := range r.Groups {
		add("the mean gain, aged "+group.Group, group.Estimate)
	}
	for _, q := range r.Quantiles {
		add(fmt.Sprintf("the %g%% quantile of the gain", 100*q.Quantile), q.Estimate)
	}
	results.Print(out)
	fmt.Fprintf(out, "The effect vanishes at a hidden correlation of %.2f.\n", r.Sensitivity.Vanishes)
}

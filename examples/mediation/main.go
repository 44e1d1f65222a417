// Mediation asks how much of a job-search workshop's effect on depression
// passes through confidence in looking for work, in the JOBS II experiment.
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
	data, err := study.ReadEffects(dir, "jobs2/jobs.csv")
	if err != nil {
		return nil, err
	}
	return causal.Effect(ctx, data, nil, causal.EffectOptions{
		Treatment: "treat", Outcome: "depress2", Mediators: []string{"job_seek"}, AdjustFor: []string{"econ_hard", "sex", "age"},
	})
}

func describe(out io.Writer, r *causal.EffectResult) {
	results := study.NewTable("Effect on depression", "Estimate", "95% interval")
	add := func(what string, e causal.Estimate) {
		results.Add(what, fmt.Sprintf("%.3f", e.Value), fmt.Sprintf("%.3f to %.3f", e.Low, e.High))
	}
	add("Total", r.Estimate)
	add("Direct", r.Mediation.Direct)
	add("Indirect", r.Mediation.Indirect)
	results.Print(out)
}

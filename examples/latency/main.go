// Latency finds the component at fault when a simulated web page turns slow.
package main

import (
	"context"
	"flag"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
)

func main() {
	incidents, plot := flag.Int("incidents", 200, "slow requests for each fault"), flag.String("plot", "", "draw some explanations in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		scores, err := diagnose(ctx, *incidents, *plot)
		if err != nil {
			return err
		}
		hits := study.NewTable("At fault", "Named by explain", "Named by the largest z-score")
		for _, s := range scores {
			hits.Add(s.fault.Variable(), study.Percent(s.explained, float64(*incidents)), study.Percent(s.largestZ, float64(*incidents)))
		}
		hits.Print(out)
		return nil
	})
}

// service has requests a second, and each component's time in milliseconds, waits included.
func service() *scm.Model {
	own := func(typical, noise float64) float64 { return typical * math.Exp(0.25*noise) }
	return simulate.Must(
		scm.Equation("traffic", nil, func(_ []float64, e float64) float64 { return own(400, e) }),
		scm.Equation("database", []string{"traffic"}, func(p []float64, e float64) float64 { return p[0]*p[0]/4000 + own(20, e) }),
		scm.Equation("cache", []string{"traffic"}, func(p []float64, e float64) float64 { return p[0]/200 + own(3, e) }),
		scm.Equation("auth", []string{"cache"}, func(p []float64, e float64) float64 { return 3*p[0] + own(10, e) }),
		scm.Equation("api", []string{"database", "cache"}, func(p []float64, e float64) float64 { return p[0] + p[1] + own(15, e) }),
		scm.Equation("page", []string{"api", "auth"}, func(p []float64, e float64) float64 { return p[0] + p[1] + own(25, e) }),
	)
}

// A score counts the incidents in which each method named the fault.
type score struct {
	fault               causal.Intervention
	explained, largestZ float64
}

func diagnose(ctx context.Context, incidents int, plot string) ([]score, error) {
	model, err := scm.Fit(ctx, simulate.Rows(service(), 3000, 1), service().Graph(), scm.Options{})
	if err != nil {
		return nil, err
	}
	scores := []score{
		{fault: causal.Shift("traffic", 350)}, {fault: causal.Shift("database", 60)}, {fault: causal.Shift("cache", 15)},
		{fault: causal.Shift("auth", 60)}, {fault: causal.Shift("api", 60)}, {fault: causal.Shift("page", 60)},
	}
	var firsts causal.Explanation
	for k := range scores {
		s := &scores[k]
		slow, err := causal.Query{Do: []causal.Intervention{s.fault}, Seed: uint64(k)}.Intervene(ctx, service(), incidents)
		if err != nil {
			return nil, err
		}
		e, err := causal.Explain(ctx, model, slow.After, "page", causal.ExplainOptions{})
		if err != nil {
			return nil, err
		}
		for _, a := range e.Rows {
			var z []float64
			for _, n := range model.Nodes() {
				z = append(z, (study.Numbers(slow.After, n.Name)[a.Row-1]-n.Summary.Mean)/n.Summary.SD)
			}
			if e.Sources[floats.MaxIdx(a.Contributions)] == s.fault.Variable() {
				s.explained++
			}
			if model.Node(floats.MaxIdx(z)).Name == s.fault.Variable() {
				s.largestZ++
			}
		}
		e.Rows = append(slices.Clip(firsts.Rows), e.Rows[incidents/2])
		firsts = *e
	}
	if plot == "" {
		return scores, nil
	}
	return scores, report.ExplanationFigure(&firsts).WriteFile(plot)
}

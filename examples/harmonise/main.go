// Harmonise maps measurements from three simulated scanners onto one, by a counterfactual on the site.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/causal/report"
	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
)

func main() {
	rows, plot := flag.Int("rows", 3000, "people scanned"), flag.String("plot", "", "draw the volumes in this `file`")
	study.Main(func(ctx context.Context, out io.Writer) error {
		misses, err := compare(ctx, *rows, *plot)
		if err != nil {
			return err
		}
		errors := study.NewTable("Method", "Error against the true value at site A, ml")
		for k, method := range methods {
			errors.Add(method, fmt.Sprintf("%.1f", misses[k]))
		}
		errors.Print(out)
		return nil
	})
}

// truth has brain volume falling with age. Older people go to sites B and C,
// whose scanners add an offset, a gain and, at C, a bend.
func truth() *scm.Model {
	return simulate.Must(
		scm.Equation("age", nil, func(_ []float64, noise float64) float64 { return 60 + 30*math.Erf(noise/2) }),
		scm.Node{Variable: mechanism.Category("site", "A", "B", "C"), Parents: []string{"age"}, Mechanism: mechanism.Func(func(p []float64, noise float64) float64 {
			return min(2, max(0, math.Round(1+(p[0]-60)/30+noise)))
		})},
		scm.Equation("volume", []string{"age", "site"}, func(p []float64, noise float64) float64 {
			actual := 1200 - 0.06*(p[0]-30)*(p[0]-30) + 60*noise
			return []float64{actual, 1.25*actual - 220, 1050 * math.Exp((actual-1130)/1400)}[int(p[1])]
		}),
	)
}

var methods = []string{"None", "Match each site's mean and spread to A's", "Counterfactual, linear equations", "Counterfactual, default equations"}

func compare(ctx context.Context, rows int, plot string) ([]float64, error) {
	data, atA := simulate.Rows(truth(), rows, 1), causal.SetLevel("site", "A")
	right, err := causal.Counterfactual(ctx, truth(), data, atA)
	if err != nil {
		return nil, err
	}
	facts, err := truth().Read(data)
	if err != nil {
		return nil, err
	}
	want := study.Numbers(right.Rows, "volume")
	misses := []float64{study.RMSE(facts[2], want), study.RMSE(matchMoments(facts[1], facts[2]), want)}
	var answer *causal.Answer
	for _, family := range []mechanism.Family{mechanism.Linear, mechanism.Auto} {
		model, err := scm.Fit(ctx, data, truth().Graph(), scm.Options{Family: family})
		if err != nil {
			return nil, err
		}
		if answer, err = causal.Counterfactual(ctx, model, data, atA); err != nil {
			return nil, err
		}
		misses = append(misses, study.RMSE(study.Numbers(answer.Rows, "volume"), want))
	}
	if plot == "" {
		return misses, nil
	}
	return misses, report.CounterfactualFigure(data, answer.Rows, answer.Changes[1:]).WriteFile(plot)
}

// matchMoments is the usual quick fix. It also removes the real difference that age makes.
func matchMoments(sites, volumes []float64) []float64 {
	var bySite [3][]float64
	for i, site := range sites {
		bySite[int(site)] = append(bySite[int(site)], volumes[i])
	}
	var means, spreads [3]float64
	for site, measured := range bySite {
		means[site], spreads[site] = stat.MeanStdDev(measured, nil)
	}
	matched := make([]float64, len(volumes))
	for i, site := range sites {
		matched[i] = means[0] + spreads[0]*(volumes[i]-means[int(site)])/spreads[int(site)]
	}
	return matched
}

// Posterior recovers a known posterior by variational inference, with a normal
// distribution and with several flows.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/examples/internal/study"
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/catalog"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/internal/chart"
)

const draws = 100_000

type settings struct {
	kinds []string
	seed  uint64
	plot  string
}

func main() {
	s := settings{kinds: []string{"iaf", "planar", "sylvester-householder", "nsf"}}
	flag.Uint64Var(&s.seed, "seed", 1, "the random seed")
	flag.StringVar(&s.plot, "plot", "", "draw the approximations in `file`, .svg or .png")
	study.Main(func(ctx context.Context, out io.Writer) error {
		results, err := s.compare(ctx)
		if err != nil {
			return err
		}
		return s.report(out, results)
	})
}

// A result tells of one approximation, or of the exact posterior.
type result struct {
	name string
	flows.Diagnostics
	drawn [][]float64
}

// compare returns the exact result, the normal one and then one for each kind.
func (s settings) compare(ctx context.Context) ([]result, error) {
	rng := rand.New(rand.NewPCG(s.seed, 0))
	results := []result{{"exact", flows.Diagnostics{ELBO: logEvidence, LogEvidence: logEvidence, Efficiency: 1}, posterior.sample(draws, rng)}}
	for _, name := range append([]string{"normal"}, s.kinds...) {
		flow := flows.New(2, 0, flows.Chain{linear.NewActNorm(2), linear.NewPLU(2)})
		if name != "normal" {
			model, err := catalog.New(catalog.Spec{Kind: name, Dim: 2, Seed: s.seed})
			if err != nil {
				return nil, err
			}
			flow = model.Flow
		}
		diagnostics, err := flow.Approximate(ctx, logJoint, flows.Options{Seed: s.seed})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		drawn, err := flow.Sample(ctx, draws, nil, rng)
		if err != nil {
			return nil, err
		}
		results = append(results, result{name, diagnostics, drawn})
	}
	return results, nil
}

// interval holds the middle 99% of the values.
func interval(values []float64) (low, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	return stat.Quantile(0.005, stat.Empirical, sorted, nil), stat.Quantile(0.995, stat.Empirical, sorted, nil)
}

func (s settings) report(out io.Writer, results []result) error {
	table := study.NewTable("posterior", "divergence", "log evidence", "efficiency", "Pareto k", "99% interval of μ", "of σ")
	var panels []chart.Panel
	for _, r := range results {
		low, high := interval(r.drawn[0])
		least, most := interval(r.drawn[1])
		table.Add(r.name, fmt.Sprintf("%.3f", logEvidence-r.ELBO), fmt.Sprintf("%.3f", r.LogEvidence), study.Percent(r.Efficiency, 1),
			fmt.Sprintf("%.2f", r.ParetoK), fmt.Sprintf("%.2f to %.2f", low, high), fmt.Sprintf("%.2f to %.2f", math.Exp(least), math.Exp(most)))
		panels = append(panels, picture(r))
	}
	table.Print(out)
	if s.plot == "" {
		return nil
	}
	return chart.Grid(3, panels...).WriteFile(s.plot)
}

// picture counts the draws in cells, with μ from -1.5 to 8 across and log σ from -1 to 2 upwards.
// Its shade is the fourth root of the count, which shows the tails.
func picture(r result) chart.Panel {
	const cols, rows, peak = 76, 60, draws / 200
	var counts [rows][cols]float64
	for i, mu := range r.drawn[0] {
		if col, row := (mu+1.5)/9.5*cols, (2-r.drawn[1][i])/3*rows; col >= 0 && col < cols && row >= 0 && row < rows {
			counts[int(row)][int(col)]++
		}
	}
	return study.Picture(r.name, cols, rows, 2, func(col, row int) float64 { return math.Pow(counts[row][col]/peak, 0.25) })
}

package causal_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
)

// between is x -> m <- w and m -> y, with the given variable and equation for m.
func between(m mechanism.Variable, equation mechanism.Func) *scm.Model {
	m.Name = "m"
	noise := func(_ []float64, e float64) float64 { return e }
	return simulate.Must(
		scm.Equation("x", nil, noise), scm.Equation("w", nil, noise),
		scm.Node{Variable: m, Parents: []string{"x", "w"}, Mechanism: equation},
		scm.Equation("y", []string{"m"}, func(p []float64, e float64) float64 { return p[0] + e/4 }),
	)
}

func poissonAt(p, mean float64) (k float64) {
	mass := math.Exp(-mean)
	for upTo := mass; upTo < min(p, 1-1e-12); upTo += mass {
		k++
		mass *= mean / k
	}
	return k
}

func TestCounterfactualsThroughEveryKindOfMediator(t *testing.T) {
	count, amount := mechanism.Variable{Type: mechanism.Count}, mechanism.Variable{Type: mechanism.ZeroInflated}
	for name, c := range map[string]struct {
		truth *scm.Model
		limit float64 // of the error, as a share of the true change
	}{
		"binary": {between(mechanism.Variable{Type: mechanism.Binary, Values: []float64{0, 1}}, func(p []float64, e float64) float64 {
			return min(max(math.Ceil(p[0]-p[1]+e), 0), 1)
		}), 0.12},
		"rating": {between(mechanism.Variable{Type: mechanism.Ordinal, Values: []float64{1, 2, 3, 4, 5}}, func(p []float64, e float64) float64 {
			return min(max(math.Round(3+p[0]+p[1]/2+e), 1), 5)
		}), 0.08},
		"visits": {between(count, func(p []float64, e float64) float64 { return poissonAt(normal.CDF(e), math.Exp(0.5+p[0]/2+p[1]/3)) }), 0.1},
		"age":    {between(count, func(p []float64, e float64) float64 { return math.Round(40 + 3*p[0] + p[1] + 3*e) }), 0.08},
		"spending": {between(amount, func(p []float64, e float64) float64 {
			none := 1 / (1 + math.Exp(p[0]-p[1]))
			if normal.CDF(e) <= none {
				return 0
			}
			return math.Exp(p[0]/3 + normal.Quantile((normal.CDF(e)-none)/(1-none))/2)
		}), 0.1},
		"hours": {between(amount, func(p []float64, e float64) float64 { return max(p[0]+p[1]/2+e, 0) }), 0.1},
		"share": {between(mechanism.Variable{Type: mechanism.Bounded, High: 1}, func(p []float64, e float64) float64 {
			return min(max(0.5+0.2*p[0]+0.1*p[1]+0.2*e, 0), 1)
		}), 0.06},
	} {
		t.Run(name, func(t *testing.T) {
			model := fit(t, simulate.Rows(c.truth, 2500, 1), "x -> m; w -> m; m -> y", scm.Options{})
			rows := simulate.Rows(c.truth, 100, 2)
			got := must(causal.Counterfactual(t.Context(), model, rows, causal.Shift("x", 1))).Rows
			want := must(causal.Counterfactual(t.Context(), c.truth, rows, causal.Shift("x", 1))).Rows
			miss := floats.Distance(numbers(got, "y"), numbers(want, "y"), 2) / floats.Distance(numbers(rows, "y"), numbers(want, "y"), 2)
			near(t, "the error's share of the change", miss, 0, c.limit)

			far := causal.Query{Do: []causal.Intervention{causal.Shift("x", -1000)}, Extrapolate: true, Draws: 5}
			for _, m := range numbers(must(far.Counterfactual(t.Context(), model, rows)).Rows, "m") {
				if !c.truth.Node(2).Allows(m) {
					t.Fatalf("a large shift gives the draw %v", m)
				}
			}
		})
	}
}

// A row that was treated at a chance p stays so at a lower chance q with probability q/p.
func TestABinaryCounterfactualHasTheThresholdLaw(t *testing.T) {
	truth := between(mechanism.Variable{Type: mechanism.Binary, Values: []float64{0, 1}}, func(p []float64, e float64) float64 {
		return min(max(math.Ceil(p[0]+e), 0), 1)
	})
	model := fit(t, simulate.Rows(truth, 4000, 1), "x -> m", scm.Options{})
	row := simulate.Rows(truth, 1, 1)
	row = derived(derived(row, "x", func(int) float64 { return 0.5 }), "m", func(int) float64 { return 1 })
	for to, want := range map[float64]float64{-0.5: normal.CDF(-0.5) / normal.CDF(0.5), 1: 1} {
		query := causal.Query{Do: []causal.Intervention{causal.Set("x", to)}, Draws: 2000}
		near(t, "the share of ones", stat.Mean(numbers(must(query.Counterfactual(t.Context(), model, row)).Rows, "m"), nil), want, 0.03)
	}
}

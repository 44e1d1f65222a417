package causal_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/causal"
)

func TestIntervene(t *testing.T) {
	d := must(causal.Intervene(t.Context(), chain(), 0, causal.Set("m", 3)))
	mean, sd := stat.MeanStdDev(numbers(d.After, "y"), nil)
	near(t, "the mean of y", mean, 3, 0.04)
	near(t, "its sd", sd, 1, 0.03)
	near(t, "the mean of a, which is upstream", stat.Mean(numbers(d.After, "a"), nil), 0, 0.04)
	near(t, "the reported 95% quantile", d.Spreads[2].Q95, 4.645, 0.08)
}

func TestGivenDescribesTheUnitsBeforehand(t *testing.T) {
	query := causal.Query{Do: []causal.Intervention{causal.Set("m", 0)}, Given: []causal.Condition{{"y", "=", "3"}}}
	d := must(query.Intervene(t.Context(), chain(), 4000))
	near(t, "a", stat.Mean(numbers(d.After, "a"), nil), 1, 0.05) // cov(a, y)/var(y) = 2/6
	near(t, "y, now its own noise", stat.Mean(numbers(d.After, "y"), nil), 0.5, 0.07)

	query.Given = []causal.Condition{{"a", ">", "0"}}
	d = must(query.Intervene(t.Context(), chain(), 5000))
	near(t, "a half-normal mean", stat.Mean(numbers(d.After, "a"), nil), math.Sqrt(2/math.Pi), 0.03)
	near(t, "the rows", float64(d.After.Rows()), 5000, 0)

	query.Given[0].Value = "6"
	_, err := query.Intervene(t.Context(), chain(), 100)
	refused(t, err, "widen the conditions")
}

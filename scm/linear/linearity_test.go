package linear

import (
	"math/rand/v2"
	"testing"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/scm/table"
)

func TestLinearity(t *testing.T) {
	const rows = 600
	rng := rand.New(rand.NewPCG(3, 4))
	x, w := normal.Draw(rows, rng), normal.Draw(rows, rng)
	for name, c := range map[string]struct {
		equation func(x, w, noise float64) float64
		want     Verdict
	}{
		"line":        {func(x, w, e float64) float64 { return x - w + e }, Holds},
		"curve":       {func(x, w, e float64) float64 { return x + 0.3*x*x + w + e }, Curved},
		"interaction": {func(x, w, e float64) float64 { return x + 0.5*x*w + e }, Curved},
		"heavy tails": {func(x, w, e float64) float64 { return x - w + e*e*e }, NonNormal},
		"fan":         {func(x, w, e float64) float64 { return x - w + e*(0.3+x*x/2) }, NonNormal},
		"skew":        {func(x, w, e float64) float64 { return x + w + e + 0.3*e*e }, NonNormal},
	} {
		y := normal.Draw(rows, rng)
		for i, noise := range y {
			y[i] = c.equation(x[i], w[i], noise)
		}
		data, _ := table.New(table.NumberColumn("x", x), table.NumberColumn("w", w), table.NumberColumn("y", y))
		tests, err := mustFit(t, data, "y ~ x + w", Options{}).Linearity(t.Context(), 1)
		if err != nil || len(tests) != 1 || tests[0].Verdict != c.want {
			t.Errorf("%s: got %+v, %v; want %s", name, tests, err, c.want)
		}
	}
}

func TestOnlyRegressionsAreTestedForLinearity(t *testing.T) {
	r := mustFit(t, readData(t, "simulated_gaps.csv"), "m ~ x1 + arm; y ~ m + x2; m ~~ y; A =~ a1 + a2 + a3", Options{})
	tests, err := r.Linearity(t.Context(), 1)
	if err != nil || len(tests) != 2 || tests[0].Verdict != Holds || tests[1].Verdict != Untested {
		t.Errorf("got %+v, %v", tests, err)
	}
}

package causal_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
)

func TestExplainBlamesTheSourceAndNotTheMessenger(t *testing.T) {
	e := must(causal.Explain(t.Context(), chain(), parse("a,m,y\n0,0,0.5\n0.5,9,9\n4,8,7\n1,2,\n"), "y", causal.ExplainOptions{}))
	wants := map[int][]float64{1: {0, 0, 0.5}, 2: {1, 8, 0}, 3: {8, 0, -1}}
	if len(e.Rows) != 3 || e.Rows[0].Row != 2 || e.Rows[2].Row != 1 {
		t.Fatalf("the order is %+v", e.Rows)
	}
	for _, a := range e.Rows {
		if !floats.EqualApprox(a.Contributions, wants[a.Row], 1e-6) {
			t.Errorf("row %d: got %v, want %v", a.Row, a.Contributions, wants[a.Row])
		}
		near(t, "the sum", floats.Sum(a.Contributions), a.Value-e.Expected, 1e-9)
	}
}

func TestAnInteractionIsSharedEqually(t *testing.T) {
	own := func(_ []float64, e float64) float64 { return e }
	product := simulate.Must(scm.Equation("a", nil, own), scm.Equation("b", nil, own), must(scm.Define("y", "a * b")))
	e := must(causal.Explain(t.Context(), product, parse("a,b\n2,5\n"), "y", causal.ExplainOptions{}))
	if !floats.EqualApprox(e.Rows[0].Contributions, []float64{5, 5}, 0.04) {
		t.Errorf("got %v for %v", e.Rows[0].Contributions, e.Sources)
	}
}

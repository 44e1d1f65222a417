package causal_test

import (
	"math"
	"strings"
	"testing"

	"github.com/causalflow/causalflow/causal"
	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
	"github.com/causalflow/causalflow/scm/simulate"
)

// diamond is a -> b -> d and a -> c -> d, with curves and skewed noise.
func diamond() *scm.Model {
	return simulate.Must(
		scm.Equation("a", nil, func(_ []float64, e float64) float64 { return e }),
		scm.Equation("b", []string{"a"}, func(p []float64, e float64) float64 { return 2*p[0] + 0.7*e }),
		scm.Equation("c", []string{"a"}, func(p []float64, e float64) float64 { return p[0]*p[0] + math.Exp(e/2) }),
		scm.Equation("d", []string{"b", "c"}, func(p []float64, e float64) float64 { return math.Tanh(p[0]) + p[1] + e/2 }),
	)
}

func diagnose(t *testing.T, graph string, opts scm.Options, seed uint64) *causal.Diagnosis {
	data := simulate.Rows(diamond(), 800, seed)
	return must(causal.Check(t.Context(), fit(t, data, graph, opts), data, causal.CheckOptions{}))
}

func TestCheckPassesTheTrueGraph(t *testing.T) {
	for seed := range uint64(4) {
		if d := diagnose(t, diamond().Graph().String(), scm.Options{}, seed); d.Contradicted || len(d.Independencies) != 2 {
			t.Errorf("seed %d: %q, after %d independencies", seed, d.Verdict, len(d.Independencies))
		}
	}
}

func TestCheckNamesTheOneMissingEdge(t *testing.T) {
	d := diagnose(t, "a -> b; a -> c -> d", scm.Options{}, 1)
	if len(d.MissingEdges) != 1 || !strings.Contains(d.Verdict[0], "b -> d") {
		t.Errorf("got %q", d.Verdict)
	}
}

func TestCheckNamesThePoorFit(t *testing.T) {
	d := diagnose(t, diamond().Graph().String(), scm.Options{Families: map[string]mechanism.Family{"c": mechanism.Linear}}, 1)
	if verdict := strings.Join(d.Verdict, " "); !strings.Contains(verdict, "equation of c fits poorly") || !strings.Contains(verdict, "depends on a") || len(d.MissingEdges) > 0 {
		t.Errorf("got %q", verdict)
	}
}

package scm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/simulate"
)

var gap = math.NaN()

func TestAGapIsInferredFromBothSides(t *testing.T) {
	world := must(chain().Abduct(t.Context(), scm.Values{{1}, {gap}, {5}}, 4000, rand.New(rand.NewPCG(1, 1))))
	mean, variance := stat.MeanVariance(world.Values[1], nil)
	near(t, "the mediator's mean", mean, 3.5, 0.05)
	near(t, "its variance", variance, 0.5, 0.05)
}

func TestLogDensityIntegratesGapsOut(t *testing.T) {
	model := chain()
	got := must(model.LogDensity(t.Context(), model.Table(scm.Values{{1, 1, 1}, {2.5, gap, 2.5}, {3, 3, gap}})))
	unit := distuv.UnitNormal.LogProb
	near(t, "a whole row", got[0], unit(1)+unit(0.5)+unit(0.5), 1e-6)
	near(t, "without the mediator", got[1], unit(1)+distuv.Normal{Mu: 2, Sigma: math.Sqrt2}.LogProb(3), 0.02)
	near(t, "without the outcome", got[2], unit(1)+unit(0.5), 1e-6)
}

func TestCorrelatedNoise(t *testing.T) {
	own := func(_ []float64, e float64) float64 { return e }
	model := must(scm.New([]scm.Node{scm.Equation("a", nil, own), scm.Equation("b", nil, own)},
		scm.Block{Members: []string{"a", "b"}, Correlation: []float64{1, 0.8, 0.8, 1}}))
	rng := rand.New(rand.NewPCG(2, 2))
	sample := model.Sample(5000, rng).Values
	near(t, "the correlation", stat.Correlation(sample[0], sample[1], nil), 0.8, 0.02)
	world := must(model.Abduct(t.Context(), scm.Values{{2}, {gap}}, 2000, rng))
	near(t, "b given a", stat.Mean(world.Values[1], nil), 1.6, 0.06)
}

func TestADefinedVariableTellsOfItsInputs(t *testing.T) {
	model := simulate.Must(append(chain().Nodes(), must(scm.Define("z", "a + m")))...)
	world := must(model.Abduct(t.Context(), scm.Values{{1}, {gap}, {gap}, {4}}, 128, rand.New(rand.NewPCG(3, 3))))
	near(t, "m", stat.Mean(world.Values[1], nil), 3, 0.01)
}

func TestAContinuousModelIsABijector(t *testing.T) {
	model := fit(t, simulate.Rows(simulate.Farm(), 600, 1), simulate.Farm().Graph().String(), scm.Options{})
	x := must(model.Read(simulate.Rows(simulate.Farm(), 20, 2)))
	noise, logDet, err := model.ToNoise(t.Context(), x, nil)
	if err != nil {
		t.Fatal(err)
	}
	back := must(model.FromNoise(t.Context(), noise, nil))
	for i := range x.Rows() {
		jacobian := mat.NewDense(3, 3, nil)
		for j := range x {
			near(t, "the round trip", back[j][i], x[j][i], 1e-7*x[j][i])
			step, pair := 1e-6*x[j][i], x.Take([]int{i, i})
			pair[j][0], pair[j][1] = x[j][i]-step, x[j][i]+step
			moved, _, _ := model.ToNoise(t.Context(), pair, nil)
			for k := range moved {
				jacobian.Set(k, j, (moved[k][1]-moved[k][0])/(2*step))
			}
		}
		want, _ := mat.LogDet(jacobian)
		near(t, "the log-determinant", logDet[i], want, 1e-3)
	}
}

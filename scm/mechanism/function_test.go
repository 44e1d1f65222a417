package mechanism

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/internal/normal"
)

func TestFuncMatchesTheLogNormal(t *testing.T) {
	given := Func(func(p []float64, z float64) float64 { return math.Exp(p[0] + z/2) }).Given([][]float64{{1}}, 1)
	truth, x, got := distuv.LogNormal{Mu: 1, Sigma: 0.5}, []float64{4}, make([]float64, 1)
	given.LogDensity(got, x)
	if math.Abs(got[0]-truth.LogProb(4)) > 1e-8 {
		t.Errorf("log-density %v, want %v", got[0], truth.LogProb(4))
	}
	given.Mean(got)
	if math.Abs(got[0]-truth.Mean()) > 1e-8 {
		t.Errorf("mean %v, want %v", got[0], truth.Mean())
	}
	given.Abduct([][]float64{got}, x)
	if math.Abs(got[0]-2*(math.Log(4)-1)) > 1e-12 {
		t.Errorf("noise %v", got[0])
	}
	given.LogDensity(got, []float64{-1})
	if !math.IsInf(got[0], -1) {
		t.Errorf("an impossible value has log-density %v", got[0])
	}
}

func TestFuncWithStepsIsDiscrete(t *testing.T) {
	given := Func(func(_ []float64, z float64) float64 { return math.Floor(z) }).Given(nil, 2)
	got := make([]float64, 2)
	given.LogDensity(got, []float64{1, 0.5})
	if math.Abs(got[0]-math.Log(normal.Mass(1, 2))) > 1e-9 || !math.IsInf(got[1], -1) {
		t.Errorf("log-probabilities %v", got)
	}
	noise := []float64{-3, 3}
	given.Abduct([][]float64{noise}, []float64{1, 1})
	if noise[0] < 1 || noise[0] > 1.01 || noise[1] < 1.9 || noise[1] >= 2 {
		t.Errorf("noise %v does not span the step", noise)
	}
}

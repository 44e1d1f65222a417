package mechanism

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestGaussianSurvivesSaving(t *testing.T) {
	x, parents := Variable{Name: "x", Type: Continuous}, []Variable{{Name: "p", Type: Continuous}}
	text, err := Marshal(Gaussian{Intercept: 1, Slopes: []float64{2}, Scale: 3})
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Unmarshal(text, x, parents)
	if err != nil {
		t.Fatal(err)
	}
	given, noise, density := loaded.Given([][]float64{{5}}, 1), [][]float64{{0}}, []float64{0}
	given.Abduct(noise, []float64{17})
	given.LogDensity(density, []float64{17})
	if want := (distuv.Normal{Mu: 11, Sigma: 3}).LogProb(17); noise[0][0] != 2 || math.Abs(density[0]-want) > 1e-12 {
		t.Errorf("noise %v and log-density %v, want 2 and %v", noise, density, want)
	}
	if _, err := Unmarshal(text, x, nil); err == nil {
		t.Error("an equation with more slopes than parents was accepted")
	}
}

package flows_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

func TestBasesMatchGonum(t *testing.T) {
	for base, want := range map[flows.Base]interface {
		Prob(x float64) float64
		CDF(x float64) float64
	}{
		flows.Normal{}: distuv.UnitNormal, flows.Laplace{}: distuv.Laplace{Scale: 1}, flows.Logistic{}: distuv.Logistic{S: 1},
		flows.StudentT{}: distuv.StudentsT{Sigma: 1, Nu: 4}, flows.StudentT{Freedom: 1.5}: distuv.StudentsT{Sigma: 1, Nu: 1.5},
		flows.Uniform{}: distuv.UnitUniform,
	} {
		t.Run(fmt.Sprintf("%#v", base), func(t *testing.T) {
			points, rng, draws := []float64{-9, -1, 0, 0.3, 1, 2.5}, rand.New(rand.NewPCG(1, 2)), make([]float64, 10000)
			for i := range draws {
				draws[i] = base.Draw(rng)
			}
			slices.Sort(draws)
			for i, got := range base.LogDensity(ad.NewTape(ad.Float64).New(2, 3, points)).Exp().Values() {
				below, _ := slices.BinarySearch(draws, points[i])
				share := float64(below) / float64(len(draws))
				if !(math.Abs(got-want.Prob(points[i])) <= 1e-12*got) || math.Abs(share-want.CDF(points[i])) > 0.015 {
					t.Errorf("at %g the density is %g, and %g of the draws are below", points[i], got, share)
				}
			}
		})
	}
}

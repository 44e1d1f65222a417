package flows_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/catalog"
)

func TestApproximateRecoversAFarNarrowBanana(t *testing.T) {
	// a is normal around 50 with sd 0.1, and b is normal around a's squared z-score.
	banana := flows.TargetFunc(func(x, gradient []float64) float64 {
		z := (x[0] - 50) / 0.1
		miss := x[1] - z*z/2
		gradient[0], gradient[1] = (-z+miss*z)/0.1, -miss
		return -z*z/2 - miss*miss/2
	})
	model, err := catalog.New(catalog.Spec{Kind: "maf", Dim: 2, Layers: 3, Hidden: []int{16, 16}})
	if err != nil {
		t.Fatal(err)
	}
	d, err := model.Approximate(t.Context(), banana, flows.Options{Epochs: 15})
	if want := math.Log(2 * math.Pi * 0.1); err != nil || math.Abs(d.LogEvidence-want) > 0.02 || d.ELBO > d.LogEvidence || d.ELBO < want-0.05 {
		t.Fatalf("got %+v and %v, want the evidence %v", d, err, want)
	}
	x, err := model.Sample(t.Context(), 5000, nil, rand.New(rand.NewPCG(1, 1)))
	if err != nil || math.Abs(stat.Mean(x[0], nil)-50) > 0.01 || math.Abs(stat.Mean(x[1], nil)-0.5) > 0.08 {
		t.Errorf("the means are %v and %v, with error %v", stat.Mean(x[0], nil), stat.Mean(x[1], nil), err)
	}
}

func TestDiagnosticsExposeAFlowThatIsTooNarrow(t *testing.T) {
	standard := flows.New(1, 0, flows.Chain{})
	diagnose := func(variance float64) flows.Diagnostics {
		d, err := standard.Diagnose(t.Context(), func(x *ad.Tensor) *ad.Tensor { return x.Square().Scale(-0.5 / variance) }, 1)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	// In theory the shape is 1 - 1/variance, and the efficiency √(2·variance - variance²).
	if wide, near := diagnose(100), diagnose(1.2); wide.ParetoK < 0.7 || near.ParetoK > 0.35 || math.Abs(near.Efficiency-math.Sqrt(0.96)) > 0.01 {
		t.Errorf("got %+v and %+v", wide, near)
	}
}

package lowrank

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/flowtest"
	"github.com/causalflow/causalflow/flows/nn"
)

var network = nn.Options{Hidden: []int{5}}

func layers(dim, context int) map[string]func(*rand.Rand) flows.Bijector {
	sylvester := func(basis func(*rand.Rand) Basis) func(*rand.Rand) flows.Bijector {
		return func(rng *rand.Rand) flows.Bijector { return NewSylvester(basis(rng), context, network, rng) }
	}
	return map[string]func(*rand.Rand) flows.Bijector{
		"planar":      func(rng *rand.Rand) flows.Bijector { return NewPlanar(dim, context, network, rng) },
		"radial":      func(rng *rand.Rand) flows.Bijector { return NewRadial(dim, context, network, rng) },
		"generalised": func(rng *rand.Rand) flows.Bijector { return NewGeneralised(dim, context, network, rng) },
		"orthogonal":  sylvester(func(rng *rand.Rand) Basis { return Orthogonal(dim, 3, rng) }),
		"Householder": sylvester(func(rng *rand.Rand) Basis { return Householder(dim, 2, rng) }),
		"triangular":  sylvester(func(*rand.Rand) Basis { return Triangular(dim, 1) }),
		"Cayley":      sylvester(func(rng *rand.Rand) Basis { return Cayley(dim, rng) }),
		"exponential": sylvester(func(rng *rand.Rand) Basis { return Exponential(dim, rng) }),
	}
}

func TestConformanceFarFromTheIdentity(t *testing.T) {
	for _, size := range [][2]int{{1, 0}, {4, 0}, {4, 2}} {
		for name, build := range layers(size[0], size[1]) {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) { flowtest.Bijector(t, size[0], size[1], build, flowtest.Options{Spread: 0.8}) })
		}
	}
}

func TestZerosAndFarPointsInvert(t *testing.T) {
	x := [][]float64{{0, 1e6, -30}, {0, -1e6, 1e-9}}
	for name, build := range layers(2, 0) {
		flow := flows.New(2, 0, build(rand.New(rand.NewPCG(1, 2))))
		if name == "planar" || name == "radial" { // no plane at all, and a point at the very centre
			ad.Restore(flow.Params(), make([]float64, ad.Count(flow.Params())))
		} else if err := flowtest.Perturb(flow, 0.3, rand.New(rand.NewPCG(3, 4))); err != nil {
			t.Fatal(err)
		}
		noise, _, err := flow.ToNoise(t.Context(), x, nil)
		if err != nil {
			t.Fatal(name, err)
		}
		if back, err := flow.FromNoise(t.Context(), noise, nil); err != nil || !floats.EqualApprox(back[0], x[0], 1e-8) {
			t.Errorf("%s returns %v (%v)", name, back, err)
		}
	}
}

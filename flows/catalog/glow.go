package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/linear"
)

var glow = recipe{
	Kind: Kind{"glow", "coupling", "affine couplings with learned mixing between them", Spec{Layers: 10, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		laterHalf := make(coupling.Mask, s.Dim)
		for j := range laterHalf {
			laterHalf[j] = j >= s.Dim/2
		}
		return s.flow(s.chain(func(int) flows.Bijector {
			return flows.Chain{linear.NewActNorm(s.Dim), linear.NewPLU(s.Dim), coupling.New(laterHalf, s.Context, elementwise.Affine{}, s.network(), rng)}
		}))
	},
	weights: func(s Spec) float64 { return s.weights() + s.squares() },
}

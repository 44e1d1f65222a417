package catalog

import (
	"math/rand/v2"
	"slices"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/linear"
)

var glow = recipe{
	Kind: Kind{"glow", "coupling", "affine couplings with learned mixing between them", Spec{Layers: 10, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.chain(func(i int) flows.Bijector {
			mask := coupling.Alternating(s.Dim, i)
			if i%2 == 1 {
				slices.Reverse(mask) // as each mixing does at first, so that the flow starts as a RealNVP
			}
			return flows.Chain{linear.NewActNorm(s.Dim), linear.NewPLU(s.Dim), coupling.New(mask, s.Context, elementwise.Affine{}, s.network(), rng)}
		}))
	},
	weights: func(s Spec) float64 { return s.weights() + s.squares() },
}

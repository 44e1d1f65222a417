package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
)

var nice = recipe{
	Kind: Kind{"nice", "coupling", "additive couplings and one learned scale", Spec{Layers: 20, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		chain := s.couplings(elementwise.Shift{}, rng)
		return s.tuned(flows.Tuning{LearningRate: 0.003, Patience: 40}, append(chain, elementwise.NewConditional(s.Dim, s.Context, elementwise.Affine{}, s.network(), rng)))
	},
}

var realNVP = recipe{
	Kind: Kind{"realnvp", "coupling", "affine couplings", Spec{Layers: 6, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.couplings(elementwise.Affine{}, rng))
	},
}

var flowPlusPlus = recipe{
	Kind: Kind{"flowpp", "coupling", "couplings through the CDF of a logistic mixture", Spec{Layers: 4, Hidden: []int{32, 32}, Bins: 4}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.couplings(flows.Stack{elementwise.MixtureCDF{Components: s.Bins}, elementwise.Affine{}}, rng))
	},
}

func (s Spec) couplings(transformer flows.Transformer, rng *rand.Rand) flows.Chain {
	return s.chain(func(i int) flows.Bijector {
		return coupling.New(coupling.Alternating(s.Dim, i), s.Context, transformer, s.network(), rng)
	})
}

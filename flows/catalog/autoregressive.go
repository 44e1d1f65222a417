package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/autoregressive"
	"github.com/causalflow/causalflow/flows/elementwise"
)

var maf = recipe{
	Kind: Kind{"maf", "autoregressive", "masked autoregressive flow: affine, one pass to score", Spec{Layers: 5, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.autoregressions(elementwise.Affine{}, rng))
	},
	weights: Spec.maskedWeights,
}

var iaf = recipe{
	Kind: Kind{"iaf", "autoregressive", "inverse autoregressive flow: gated, one pass to sample", Spec{Layers: 12, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		// A gate only contracts, so a free scale goes with each.
		return s.tuned(flows.Tuning{LearningRate: 0.01, Patience: 40}, flows.Invert(s.chain(func(i int) flows.Bijector {
			gate := autoregressive.New(autoregressive.Alternating(s.Dim, i), s.Context, elementwise.Gate{}, s.network(), rng)
			return flows.Chain{elementwise.NewConditional(s.Dim, s.Context, elementwise.Affine{}, s.network(), rng), gate}
		})))
	},
	weights: Spec.maskedWeights,
}

var sumOfSquares = recipe{
	Kind: Kind{"sos", "autoregressive", "sum-of-squares polynomials", Spec{Layers: 3, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.flow(s.autoregressions(flows.Stack{elementwise.Affine{}, elementwise.SumOfSquares{}}, rng))
	},
	weights: Spec.maskedWeights,
}

func (s Spec) autoregressions(transformer flows.Transformer, rng *rand.Rand) flows.Chain {
	return s.chain(func(i int) flows.Bijector {
		return autoregressive.New(autoregressive.Alternating(s.Dim, i), s.Context, transformer, s.network(), rng)
	})
}

// maskedWeights allows for a masked network having a unit for each variable in every
// layer, and no hidden layer at all when there is nothing to condition on.
func (s Spec) maskedWeights() float64 {
	if s.Dim+s.Context == 1 {
		s.Hidden = nil
	}
	return s.perceptrons(s.Dim+s.Context, s.Dim)
}

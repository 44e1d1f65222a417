package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
	"github.com/causalflow/causalflow/flows/residual"
)

const (
	// mostExact is the dimension up to which training too has exact log-determinants.
	mostExact = 16

	// mostJacobian bounds the side of a Jacobian that is formed whole.
	mostJacobian = 512
)

var iResNet = residualRecipe(
	Kind{"iresnet", "residual", "invertible residual network", Spec{Layers: 8, Hidden: []int{32, 32}}},
	residual.NewBlock, nn.LipschitzOptions{Activation: nn.Pila}, residual.Truncated)

var residualFlow = residualRecipe(
	Kind{"resflow", "residual", "residual blocks with unbiased training at any dimension", Spec{Layers: 8, Hidden: []int{32, 32}}},
	residual.NewBlock, nn.LipschitzOptions{Activation: nn.LipSwish}, residual.Roulette)

var iDenseNet = residualRecipe(
	Kind{"idensenet", "residual", "densely connected residual blocks", Spec{Layers: 8, Hidden: []int{16, 16}}},
	residual.NewBlock, nn.LipschitzOptions{Activation: nn.CLipSwish, Dense: true}, residual.Roulette)

var implicit = residualRecipe(
	Kind{"implicit", "residual", "a residual block and the inverse of another", Spec{Layers: 3, Hidden: []int{32, 32}}},
	residual.NewImplicit, nn.LipschitzOptions{Activation: nn.LipSwish}, residual.Roulette)

var monotone = residualRecipe(
	Kind{"monotone", "residual", "Cayley operators of contractions", Spec{Layers: 4, Hidden: []int{16, 16}}},
	residual.NewMonotone, nn.LipschitzOptions{Activation: nn.CPila, Dense: true}, residual.Roulette)

// residualRecipe puts affine layers around the residual ones, whose own stretch is bounded.
func residualRecipe[L flows.Bijector](kind Kind, layer func(dim, context int, options residual.Options, rng *rand.Rand) L,
	network nn.LipschitzOptions, estimator residual.Estimator,
) recipe {
	build := func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		if err := within("the number of variables", s.Dim, 1, mostJacobian); err != nil {
			return nil, err
		}
		options := residual.Options{Network: network}
		options.Network.Hidden = s.Hidden
		if s.Dim > mostExact {
			options.Estimator = estimator
		}
		affine := func() flows.Bijector {
			return elementwise.NewConditional(s.Dim, s.Context, elementwise.Affine{}, s.network(), rng)
		}
		chain := flows.Chain{affine()}
		for range s.Layers {
			chain = append(chain, layer(s.Dim, s.Context, options, rng), affine())
		}
		return freeForm(flows.New(s.Dim, s.Context, chain))
	}
	if network.Dense {
		return recipe{Kind: kind, build: build, weights: Spec.denseWeights}
	}
	return recipe{Kind: kind, build: build}
}

// freeForm ends a recipe whose networks are smooth, and so bear longer steps than a conditioner does.
func freeForm(flow *flows.Flow) (*flows.Flow, error) {
	flow.Tuning = flows.Tuning{LearningRate: 0.02, Patience: 12}
	return flow, nil
}

// denseWeights allows for each layer seeing two outputs of every unit before it.
func (s Spec) denseWeights() float64 {
	count, inputs := 0.0, float64(s.Dim)
	for _, units := range s.Hidden {
		count += inputs * float64(units)
		inputs += 2 * float64(units)
	}
	return s.weights() + float64(s.Layers)*(count+inputs*float64(s.Dim))
}

package catalog

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/continuous"
	"github.com/causalflow/causalflow/flows/elementwise"
)

var cnf = recipe{
	Kind: Kind{"cnf", "continuous", "a neural differential equation, with the exact trace", Spec{Layers: 1, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.equations(continuous.Options{Estimate: s.costlyTrace(mostJacobian)}, rng)
	},
}

var ffjord = recipe{
	Kind: Kind{"ffjord", "continuous", "a deeper velocity, trained on an estimated trace if there are many variables", Spec{Layers: 1, Hidden: []int{32, 32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.equations(continuous.Options{Estimate: s.costlyTrace(mostTraced)}, rng)
	},
}

var rnode = recipe{
	Kind: Kind{"rnode", "continuous", "penalised towards straight paths, which take fewer steps", Spec{Layers: 1, Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		return s.equations(continuous.Options{Estimate: s.costlyTrace(mostTraced), Kinetic: 0.01, Frobenius: 0.01}, rng)
	},
}

var anode = recipe{
	Kind: Kind{"anode", "continuous", "augmented with a random dimension; its density is only a lower bound", Spec{Hidden: []int{32, 32}}},
	build: func(s Spec, rng *rand.Rand) (*flows.Flow, error) {
		options := continuous.Options{Hidden: s.Hidden, Estimate: s.costlyTrace(mostTraced)}
		return freeForm(continuous.NewAugmented(s.Dim, 1, s.Context, options, rng))
	},
}

// mostTraced is the dimension up to which a pass for each is worth an exact trace in training.
const mostTraced = 4

// costlyTrace reports whether the exact trace would take more than so many passes.
func (s Spec) costlyTrace(passes int) bool { return len(s.Hidden) != 2 && s.Dim > passes }

// equations starts with an affine layer, since a bounded velocity cannot rescale the tails.
func (s Spec) equations(options continuous.Options, rng *rand.Rand) (*flows.Flow, error) {
	options.Hidden = s.Hidden
	chain := flows.Chain{elementwise.NewConditional(s.Dim, s.Context, elementwise.Affine{}, s.network(), rng)}
	for range s.Layers {
		chain = append(chain, continuous.New(s.Dim, s.Context, options, rng))
	}
	return freeForm(flows.New(s.Dim, s.Context, chain))
}

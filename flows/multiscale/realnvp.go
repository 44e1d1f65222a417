package multiscale

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/coupling"
	"github.com/causalflow/causalflow/flows/elementwise"
	"github.com/causalflow/causalflow/flows/nn"
)

// RealNVP returns the flow of Dinh and others (2017). In each level, half of the
// couplings come before the squeeze and have checkerboard masks, and half come after it and have channel masks.
func RealNVP(shape nn.Shape, options Options, rng *rand.Rand) flows.Bijector {
	return nest(Levels(shape), func(level Level) (chain flows.Chain) {
		fine, coarse, half := nn.Window(level.Fine, 1), nn.Window(level.Coarse, 1), options.Steps/2
		for step := range half {
			chain = append(chain, coupling.Checkerboard(fine, level.Fine, step, options.Context, elementwise.Affine{}, options.Network, rng))
		}
		chain = append(chain, level.squeeze)
		for step := half; step < options.Steps; step++ {
			chain = append(chain, options.couple(coarse, level.Coarse, step, rng))
		}
		return chain
	})
}

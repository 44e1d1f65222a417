package multiscale

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/linear"
	"github.com/causalflow/causalflow/flows/nn"
)

// Glow returns the flow of Kingma and Dhariwal (2018). Each step is an ActNorm,
// an invertible 1×1 convolution and an affine coupling.
func Glow(shape nn.Shape, options Options, rng *rand.Rand) flows.Bijector {
	return startOnly{nest(Levels(shape), func(level Level) flows.Chain {
		chain, window, channels := level.squeeze, nn.Window(level.Coarse, 1), level.Coarse.Channels
		for step := range options.Steps {
			if channels > 1 {
				step = 0 // the mixing exchanges the halves
			}
			chain = append(chain, linear.NewActNorm(channels), linear.NewPLU(channels), options.couple(window, level.Coarse, step, rng))
		}
		return chain
	})}
}

// Package residual has layers made from a contraction g, a Lipschitz network
// with no other constraint on its form. Wherever g must be undone, a
// fixed-point solver does it, and the result has the implicit gradient.
//
// Log-determinants are exact, at the cost of a pass through g for each
// dimension, unless the options allow an estimate and the tape is training.
package residual

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// Options shape a layer.
type Options struct {
	// Network shapes g. With Dense set, a Block is that of an i-DenseNet.
	Network nn.LipschitzOptions

	// Estimator finds log-determinants in training.
	Estimator Estimator
}

// A contraction is the part that all the layers share.
type contraction struct {
	network   *nn.Lipschitz
	estimator Estimator
}

func newContraction(dim, context int, options Options, rng *rand.Rand) contraction {
	return contraction{nn.NewLipschitz(dim, context, options.Network, rng), options.Estimator}
}

// Params implements flows.Bijector.
func (c contraction) Params() []*ad.Param { return c.network.Params() }

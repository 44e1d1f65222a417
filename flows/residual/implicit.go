package residual

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows"
)

// NewImplicit returns the layer whose y solves y + g₂(y) = x + g₁(x) (Lu and
// others, 2021). Unlike a Block, it can stretch a distance more than twofold.
// Both its directions need the solver.
func NewImplicit(dim, context int, options Options, rng *rand.Rand) flows.Chain {
	return flows.Chain{NewBlock(dim, context, options, rng), flows.Invert(NewBlock(dim, context, options, rng))}
}

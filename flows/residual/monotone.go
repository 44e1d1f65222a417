package residual

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Monotone layer is the Cayley operator of g (Ahn and others, 2022): with
// u + g(u) = √2·x, it gives y = √2·u - x. One network lets it stretch as well
// as squeeze by a large factor. Both its directions need the solver.
type Monotone struct{ contraction }

// NewMonotone returns a layer that starts near the identity.
func NewMonotone(dim, context int, options Options, rng *rand.Rand) *Monotone {
	return &Monotone{newContraction(dim, context, options, rng)}
}

// Forward implements flows.Bijector.
func (m *Monotone) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return m.cayley(1, x, context)
}

// Inverse implements flows.Bijector. It is the Cayley operator of -g.
func (m *Monotone) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return m.cayley(-1, y, context)
}

func (m *Monotone) cayley(sign float64, x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	g := m.network.On(x.Tape(), context)
	u, err := solve(g, sign, x.Scale(math.Sqrt2))
	if err != nil {
		return nil, nil, err
	}
	_, jacobian := g.Linearize(u)
	logDetOf := m.estimator.logDet(u, jacobian)
	return u.Scale(math.Sqrt2).Sub(x), logDetOf(-sign).Sub(logDetOf(sign)), nil
}

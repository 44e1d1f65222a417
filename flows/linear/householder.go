package linear

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Householder reflects the data in a plane through the origin, which may turn
// with the context (Tomczak and Welling, 2016).
type Householder struct{ normal *nn.Coefficients }

// NewHouseholder returns a reflection in a random plane.
func NewHouseholder(dim, context int, network nn.Options, rng *rand.Rand) *Householder {
	return &Householder{nn.NewCoefficients(nn.Normals(dim, 1, rng), context, network, rng)}
}

// Forward implements flows.Bijector.
func (h *Householder) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	v := matrix.Unit(h.normal.Given(x.Tape(), context))
	return x.Sub(v.Mul(v.Mul(x).SumRows().Scale(2))), x.Tape().Full(1, 1, 0), nil
}

// Inverse implements flows.Bijector. A reflection undoes itself.
func (h *Householder) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return h.Forward(y, context)
}

// Params implements flows.Bijector.
func (h *Householder) Params() []*ad.Param { return h.normal.Params() }

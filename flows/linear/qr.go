package linear

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
)

// NewOrthogonal returns a mixing by a product of Householder reflections, one
// for each channel. It starts at random.
func NewOrthogonal(channels int, rng *rand.Rand) *Mixing {
	normals := ad.NewParam(channels, channels, rng.NormFloat64)
	return &Mixing{[]*ad.Param{normals}, func(t *ad.Tape) (q, logDet *ad.Tensor, err error) {
		q, err = matrix.Reflections(t.Param(normals))
		return q, t.Full(1, 1, 0), err
	}}
}

// NewQR returns a mixing by Q·R, with Q as in NewOrthogonal and R triangular
// (Hoogeboom and others, 2019). Unlike P·L·U, it has no fixed order of the channels.
func NewQR(channels int, rng *rand.Rand) *Mixing {
	rotation, upper := NewOrthogonal(channels, rng), newTriangle(channels)
	return &Mixing{append(rotation.params, upper.above, upper.logDiagonal), func(t *ad.Tape) (a, logDet *ad.Tensor, err error) {
		q, _, err := rotation.matrix(t)
		if err != nil {
			return nil, nil, err
		}
		r, logDet := upper.on(t)
		return q.MatMul(r), logDet, nil
	}}
}

package linear

import (
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
)

// NewDense returns a mixing by a free matrix, which starts as the identity. Its
// determinant takes a factorisation at every use. For a bias, add an ActNorm.
func NewDense(channels int) *Mixing {
	change := ad.NewParam(channels, channels, nil)
	return &Mixing{[]*ad.Param{change}, func(t *ad.Tape) (a, logDet *ad.Tensor, err error) {
		a = matrix.Identity(t, channels).Add(t.Param(change))
		_, logDet, err = matrix.Inverse(a)
		return a, logDet, err
	}}
}

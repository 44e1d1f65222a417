package linear

import (
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/rearrange"
)

// NewPLU returns a mixing by P·L·U, whose determinant is that of U's diagonal
// (Kingma and Dhariwal, 2018). P reverses the channels, and L and U start as the
// identity, so couplings on either side start by changing opposite halves.
func NewPLU(channels int) *Mixing {
	below, upper := ad.NewParam(channels, channels, nil).Mask(matrix.Below), newTriangle(channels)
	reversal := rearrange.Reversal(channels)
	return &Mixing{[]*ad.Param{below, upper.above, upper.logDiagonal}, func(t *ad.Tape) (a, logDet *ad.Tensor, err error) {
		u, logDet := upper.on(t)
		a, _, err = reversal.Forward(t.Param(below).MatMul(u).Add(u), nil)
		return a, logDet, err
	}}
}

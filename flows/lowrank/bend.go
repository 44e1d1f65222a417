// Package lowrank has layers that add a simple displacement to the data, chosen
// so that the determinant is cheap: planar, radial and Sylvester flows.
//
// Forward is in closed form, so they score in one pass. All but the radial flow
// invert by finding roots. For variational inference, which only draws, pass
// the chain to flows.Invert.
package lowrank

import (
	"math"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// A bend is the map u + (gain/scale)·tanh(scale·u + offset) of each element. It
// increases wherever the gain is above -1.
type bend struct{ gain, scale, offset *ad.Tensor }

// newBend reads a third of theta's rows for each of its fields. Zeros give the identity.
func newBend(theta *ad.Tensor) bend {
	n := theta.Rows() / 3
	return bend{boundedGain(theta.Slice(0, n)), positive(theta.Slice(n, 2*n)), theta.Slice(2*n, 3*n)}
}

// boundedGain keeps zero where it is, and the least slope of a bend above 0.01.
func boundedGain(raw *ad.Tensor) *ad.Tensor {
	return raw.Shift(math.Log(math.E-1)).Softplus().ScaleShift(0.99, -0.99)
}

func positive(raw *ad.Tensor) *ad.Tensor { return raw.SoftClamp(4).Exp() }

// step returns the tanh of the map.
func (b bend) step(u *ad.Tensor) *ad.Tensor { return u.Mul(b.scale).Add(b.offset).Tanh() }

// shift returns what the map adds, given its step.
func (b bend) shift(step *ad.Tensor) *ad.Tensor { return step.Mul(b.gain.Div(b.scale)) }

// slope returns the map's derivative, given its step.
func (b bend) slope(step *ad.Tensor) *ad.Tensor {
	return step.Square().ScaleShift(-1, 1).Mul(b.gain).Shift(1)
}

// solve returns the u that the map takes to v.
func (b bend) solve(v *ad.Tensor) (*ad.Tensor, error) {
	reach := b.gain.Div(b.scale).Abs().Scale(2) // with room for Newton's steps when the tanh is at its limit
	return flows.Solve(func(u *ad.Tensor) (y, slope *ad.Tensor) {
		step := b.step(u)
		return u.Add(b.shift(step)), b.slope(step)
	}, v, v.Sub(reach), v.Add(reach))
}

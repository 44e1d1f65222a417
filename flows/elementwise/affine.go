package elementwise

import "github.com/causalflow/causalflow/flows/ad"

// logScaleLimit bounds every learned log-scale, so that no one step of training can overflow.
const logScaleLimit = 5

// Affine is y = (x + t)·eˢ, the map of RealNVP and MAF. Its parameters are t and,
// before a soft limit of ±5, s.
type Affine struct{}

// Size implements flows.Transformer.
func (Affine) Size() int { return 2 }

// Forward implements flows.Transformer.
func (Affine) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	s := theta.Row(1).SoftClamp(logScaleLimit)
	return x.Add(theta.Row(0)).Mul(s.Exp()), s, nil
}

// Inverse implements flows.Transformer.
func (Affine) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	s := theta.Row(1).SoftClamp(logScaleLimit).Neg()
	return y.Mul(s.Exp()).Sub(theta.Row(0)), s, nil
}

// Shift is y = x + t, the map of NICE. It preserves volume.
type Shift struct{}

// Size implements flows.Transformer.
func (Shift) Size() int { return 1 }

// Forward implements flows.Transformer.
func (Shift) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return x.Add(theta), x.Tape().Full(1, x.Cols(), 0), nil
}

// Inverse implements flows.Transformer.
func (Shift) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	return y.Sub(theta), y.Tape().Full(1, y.Cols(), 0), nil
}

package elementwise

import "github.com/causalflow/causalflow/flows/ad"

// LeakyReLU is the identity above zero, and has a learned positive slope below it.
type LeakyReLU struct{}

// Size implements flows.Transformer.
func (LeakyReLU) Size() int { return 1 }

// Forward implements flows.Transformer.
func (LeakyReLU) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return leak(x, theta.SoftClamp(logScaleLimit))
}

// Inverse implements flows.Transformer.
func (LeakyReLU) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	return leak(y, theta.SoftClamp(logScaleLimit).Neg())
}

func leak(x, logLeak *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	logSlope = ad.Where(x.Neg(), logLeak, x.Tape().Full(1, 1, 0))
	return x.Mul(logSlope.Exp()), logSlope, nil
}

package elementwise

import "github.com/causalflow/causalflow/flows/ad"

// Gate is y = g·x + (1-g)·m with g a sigmoid, the map of the inverse
// autoregressive flow (Kingma and others, 2016). It can only contract.
type Gate struct{}

// Size implements flows.Transformer.
func (Gate) Size() int { return 2 }

// Forward implements flows.Transformer.
func (Gate) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	m, logGate := theta.Row(0), logGate(theta.Row(1))
	return x.Sub(m).Mul(logGate.Exp()).Add(m), logGate, nil
}

// Inverse implements flows.Transformer.
func (Gate) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	m, logSlope := theta.Row(0), logGate(theta.Row(1)).Neg()
	return y.Sub(m).Mul(logSlope.Exp()).Add(m), logSlope, nil
}

// logGate starts the gate mostly open.
func logGate(raw *ad.Tensor) *ad.Tensor {
	return raw.SoftClamp(4).Shift(1).LogSigmoid()
}

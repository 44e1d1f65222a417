package elementwise

import "github.com/causalflow/causalflow/flows/ad"

// Sigmoid maps the line onto (0, 1). For the logit, pass its layer to flows.Invert.
type Sigmoid struct{}

// Size implements flows.Transformer.
func (Sigmoid) Size() int { return 0 }

// Forward implements flows.Transformer.
func (Sigmoid) Forward(x, _ *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return x.Sigmoid(), x.LogSigmoid().Sub(x.Softplus()), nil
}

// Inverse implements flows.Transformer.
func (Sigmoid) Inverse(y, _ *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	below, above := y.Log(), y.ScaleShift(-1, 1).Log()
	return below.Sub(above), below.Add(above).Neg(), nil
}

// Exp maps the line onto the positive numbers. For the logarithm, pass its layer to flows.Invert.
type Exp struct{}

// Size implements flows.Transformer.
func (Exp) Size() int { return 0 }

// Forward implements flows.Transformer.
func (Exp) Forward(x, _ *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return x.Exp(), x, nil
}

// Inverse implements flows.Transformer.
func (Exp) Inverse(y, _ *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	x = y.Log()
	return x, x.Neg(), nil
}

// Softplus is log(1+eˣ). It maps the line onto the positive numbers, and leaves large ones nearly alone.
type Softplus struct{}

// Size implements flows.Transformer.
func (Softplus) Size() int { return 0 }

// Forward implements flows.Transformer.
func (Softplus) Forward(x, _ *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	return x.Softplus(), x.LogSigmoid(), nil
}

// Inverse implements flows.Transformer.
func (Softplus) Inverse(y, _ *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	// 1-e⁻ʸ = 2h/(1+h) for h = tanh(y/2), which does not cancel when y is small.
	h := y.Scale(0.5).Tanh()
	logSlope = h.Shift(1).Div(h.Scale(2)).Log()
	return y.Sub(logSlope), logSlope, nil
}

package elementwise

import (
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// MixtureCDF is y = logit F(x), where F is the distribution function of a
// mixture of logistics. With an Affine map it is that of Flow++ (Ho and others, 2019).
type MixtureCDF struct {
	// Components is the size of the mixture: 4 unless it is positive.
	Components int
}

func (m MixtureCDF) components() int { return positiveOr(m.Components, 4) }

func positiveOr[T int | float64](value, otherwise T) T {
	if value > 0 {
		return value
	}
	return otherwise
}

// Size implements flows.Transformer.
func (m MixtureCDF) Size() int { return 3 * m.components() }

// Forward implements flows.Transformer.
func (m MixtureCDF) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	y, logSlope = m.mixture(theta).logit(x)
	return y, logSlope, nil
}

// Inverse implements flows.Transformer.
func (m MixtureCDF) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	mix := m.mixture(theta)
	// The root lies among those that the components would have alone.
	alone := y.Div(mix.rate).Add(mix.mean).Detach()
	low, high := alone.Row(0), alone.Row(0)
	for k := 1; k < alone.Rows(); k++ {
		low, high = low.Min(alone.Row(k)), high.Max(alone.Row(k))
	}
	x, err = flows.Solve(func(x *ad.Tensor) (y, slope *ad.Tensor) {
		y, logSlope := mix.logit(x)
		return y, logSlope.Exp()
	}, y, low, high)
	if err != nil {
		return nil, nil, err
	}
	_, logSlope = mix.logit(x)
	return x, logSlope.Neg(), nil
}

// A mixture has a row for each component.
type mixture struct{ logWeight, mean, logRate, rate *ad.Tensor }

func (m MixtureCDF) mixture(theta *ad.Tensor) mixture {
	t, k := theta.Tape(), m.components()
	apart := t.Floats(k) // equal components would stay equal under training
	for i := range apart {
		apart[i] = float64(2*i+1)/float64(k) - 1
	}
	logits, logRate := theta.Slice(0, k).SoftClamp(2*logScaleLimit), theta.Slice(2*k, 3*k).SoftClamp(logScaleLimit)
	return mixture{logits.Softmax().Log(), theta.Slice(k, 2*k).Add(t.New(k, 1, apart)), logRate, logRate.Exp()}
}

// logit keeps F and 1-F apart, as logarithms, so that neither tail rounds to zero.
func (m mixture) logit(x *ad.Tensor) (y, logSlope *ad.Tensor) {
	u := x.Sub(m.mean).Mul(m.rate)
	logBelow, logAbove := u.LogSigmoid().Add(m.logWeight), u.Softplus().Neg()
	below, above := logBelow.LogSumExp(), logAbove.Add(m.logWeight).LogSumExp()
	density := logBelow.Sub(below).Add(logAbove.Sub(above)).Add(m.logRate)
	return below.Sub(above), density.LogSumExp()
}

package linear

import (
	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// An ActNorm shifts and scales each channel. It starts by standardising the
// first data that it sees, and then learns freely (Kingma and Dhariwal, 2018).
type ActNorm struct{ centre, logSpread *ad.Param }

// NewActNorm returns a layer that is the identity until training starts.
func NewActNorm(channels int) *ActNorm {
	return &ActNorm{ad.NewParam(channels, 1, nil), ad.NewParam(channels, 1, nil)}
}

// Forward implements flows.Bijector.
func (a *ActNorm) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return standardise(x, x.Tape().Param(a.centre), x.Tape().Param(a.logSpread))
}

// Inverse implements flows.Bijector.
func (a *ActNorm) Inverse(y, _ *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	centre, logSpread := y.Tape().Param(a.centre), y.Tape().Param(a.logSpread)
	return standardise(y, centre.Neg().Div(logSpread.Exp()), logSpread.Neg())
}

// Params implements flows.Bijector.
func (a *ActNorm) Params() []*ad.Param { return []*ad.Param{a.centre, a.logSpread} }

// Adapt implements flows.Adapter.
func (a *ActNorm) Adapt(phase flows.Phase, x, _ *ad.Tensor) error {
	if phase == flows.Start {
		a.measure(x)
	}
	return nil
}

func (a *ActNorm) measure(x *ad.Tensor) {
	centre, logSpread := moments(x, a.centre.Len())
	a.centre.Set(centre.Values())
	a.logSpread.Set(logSpread.Values())
}

func standardise(x, centre, logSpread *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	y = nn.ByChannel(x, centre.Rows()).Sub(centre).Mul(logSpread.Neg().Exp())
	return y.Reshape(x.Rows(), x.Cols()), logSpread.Sum().Scale(-float64(x.Rows() / centre.Rows())), nil
}

// moments returns each channel's mean and the logarithm of its standard deviation.
func moments(x *ad.Tensor, channels int) (centre, logSpread *ad.Tensor) {
	const leastVariance = 1e-5
	x = nn.ByChannel(x, channels)
	share := 1 / float64(x.Cols())
	centre = x.SumCols().Scale(share)
	return centre, x.Sub(centre).Square().SumCols().ScaleShift(share, leastVariance).Log().Scale(0.5)
}

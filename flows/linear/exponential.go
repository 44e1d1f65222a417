package linear

import (
	"slices"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/nn"
)

// An Exponential multiplies by exp(M), where M is a convolution (Hoogeboom and
// others, 2020). Its inverse is exp(-M), and its log-determinant the trace of M.
type Exponential struct {
	stencil *nn.Stencil
	kernel  *ad.Param
}

// NewExponential returns the identity on images, given nn.Window, or on a graph's nodes, given nn.Graph.
func NewExponential(stencil *nn.Stencil, channels int) *Exponential {
	return &Exponential{stencil, ad.NewParam(channels, channels*stencil.Taps(), nil)}
}

// Forward implements flows.Bijector.
func (e *Exponential) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	return e.apply(x.Tape().Param(e.kernel), x)
}

// Inverse implements flows.Bijector.
func (e *Exponential) Inverse(y, _ *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	return e.apply(y.Tape().Param(e.kernel).Neg(), y)
}

// largestNorm bounds the absolute sum of each row of M, which keeps the series short.
const largestNorm = 3

func (e *Exponential) apply(kernel, x *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	channels, sums := kernel.Rows(), kernel.Abs().SumCols()
	shrink := sums.Scale(1.0 / largestNorm).Square().Shift(1).Sqrt()
	kernel = kernel.Div(shrink)
	convolve := func(x *ad.Tensor) *ad.Tensor { return kernel.MatMul(e.stencil.Patches(x)) }
	y = matrix.Series(convolve, slices.Max(sums.Div(shrink).Values()), nn.ByChannel(x, channels))
	trace := kernel.Transpose().Slice(0, channels).Mul(matrix.Identity(x.Tape(), channels)).Sum()
	return y.Reshape(x.Rows(), x.Cols()), trace.Scale(float64(e.stencil.Sites())), nil
}

// Params implements flows.Bijector.
func (e *Exponential) Params() []*ad.Param { return []*ad.Param{e.kernel} }

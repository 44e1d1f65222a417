package linear

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/nn"
)

// A ConvexIAF multiplies by a weighted mean of unit lower triangular matrices,
// and so preserves volume (Tomczak and Welling, 2017). The weights and the
// matrices may depend on the context.
type ConvexIAF struct {
	matrices     int
	coefficients *nn.Coefficients // the weights, and then each matrix's elements below the diagonal
}

// NewConvexIAF returns a layer that mixes the given number of matrices, each near the identity.
func NewConvexIAF(dim, context, matrices int, network nn.Options, rng *rand.Rand) *ConvexIAF {
	return &ConvexIAF{matrices, nn.NewCoefficients(nn.Normals(matrices*(1+below(dim)), 0.01, rng), context, network, rng)}
}

// below counts the elements below the diagonal in the first rows of a matrix.
func below(rows int) int { return rows * (rows - 1) / 2 }

// Forward implements flows.Bijector.
func (c *ConvexIAF) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	y = x.Tape().Empty(x.Rows(), x.Cols())
	addEarlier(y, x, c.mean(x, context), x)
	return y, x.Tape().Full(1, 1, 0), nil
}

// Inverse implements flows.Bijector.
func (c *ConvexIAF) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	x = y.Tape().Empty(y.Rows(), y.Cols())
	addEarlier(x, y, c.mean(y, context).Neg(), x)
	return x, y.Tape().Full(1, 1, 0), nil
}

// addEarlier fills out with in + lower·x, row by row, so that x may be out itself.
func addEarlier(out, in, lower, x *ad.Tensor) {
	out.Row(0).Assign(in.Row(0))
	for i := 1; i < in.Rows(); i++ {
		out.Row(i).Assign(in.Row(i).Add(lower.Slice(below(i), below(i+1)).Mul(x.Slice(0, i)).SumRows()))
	}
}

func (c *ConvexIAF) mean(x, context *ad.Tensor) *ad.Tensor {
	theta, size := c.coefficients.Given(x.Tape(), context), below(x.Rows())
	weights, sum := theta.Slice(0, c.matrices).Softmax(), x.Tape().Full(size, theta.Cols(), 0)
	for k := 0; k < c.matrices && size > 0; k++ {
		sum = sum.Add(theta.Slice(c.matrices+k*size, c.matrices+(k+1)*size).Mul(weights.Row(k)))
	}
	return sum
}

// Params implements flows.Bijector.
func (c *ConvexIAF) Params() []*ad.Param { return c.coefficients.Params() }

// Package linear has the layers that are linear in the data. Alone they can
// only fit a normal distribution; between other layers they mix and rescale.
//
// Those that take a number of channels act alike at every site of an image. For
// a table, each variable is a channel.
package linear

import (
	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Mixing multiplies the channels at each site by one invertible matrix: a 1×1 convolution.
type Mixing struct {
	params []*ad.Param
	matrix func(t *ad.Tape) (a, logDet *ad.Tensor, err error)
}

// Forward implements flows.Bijector.
func (m *Mixing) Forward(x, _ *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	a, logDet, err := m.matrix(x.Tape())
	if err != nil {
		return nil, nil, err
	}
	return mix(a, logDet, x)
}

// Inverse implements flows.Bijector.
func (m *Mixing) Inverse(y, _ *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	a, logDet, err := m.matrix(y.Tape())
	if err == nil {
		a, _, err = matrix.Inverse(a)
	}
	if err != nil {
		return nil, nil, err
	}
	return mix(a, logDet.Neg(), y)
}

func mix(a, logDet, x *ad.Tensor) (y, total *ad.Tensor, err error) {
	return a.MatMul(nn.ByChannel(x, a.Rows())).Reshape(x.Rows(), x.Cols()), logDet.Scale(float64(x.Rows() / a.Rows())), nil
}

// Params implements flows.Bijector.
func (m *Mixing) Params() []*ad.Param { return m.params }

// A triangle is an upper triangular matrix with a positive diagonal. It starts as the identity.
type triangle struct{ above, logDiagonal *ad.Param }

func newTriangle(n int) triangle {
	return triangle{ad.NewParam(n, n, nil).Mask(matrix.Above), ad.NewParam(n, 1, nil)}
}

func (u triangle) on(t *ad.Tape) (a, logDet *ad.Tensor) {
	logDiagonal := t.Param(u.logDiagonal)
	return matrix.Identity(t, logDiagonal.Rows()).Mul(logDiagonal.Exp()).Add(t.Param(u.above)), logDiagonal.Sum()
}

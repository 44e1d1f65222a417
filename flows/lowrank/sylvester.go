package lowrank

import (
	"math/rand/v2"

	"github.com/causalflow/causalflow/flows/ad"
	"github.com/causalflow/causalflow/flows/internal/matrix"
	"github.com/causalflow/causalflow/flows/nn"
)

// A Sylvester is y = x + Q·R·tanh(S·Qᵀx + b): several planar layers at once (van
// den Berg and others, 2018). Q has orthonormal columns, and R and S are upper
// triangular. Their diagonals and b may depend on the context.
type Sylvester struct {
	basis        Basis
	r, s         *ad.Param // above the diagonal
	coefficients *nn.Coefficients
}

// NewSylvester returns the identity. The basis chooses the variant.
func NewSylvester(basis Basis, context int, network nn.Options, rng *rand.Rand) *Sylvester {
	m := basis.rank
	return &Sylvester{
		basis, ad.NewParam(m, m, nil).Mask(matrix.Above), ad.NewParam(m, m, nil).Mask(matrix.Above),
		nn.NewCoefficients(append(make([]float64, 2*m), nn.Normals(m, 1, rng)...), context, network, rng),
	}
}

// Forward implements flows.Bijector.
func (l *Sylvester) Forward(x, context *ad.Tensor) (y, logDet *ad.Tensor, err error) {
	t := x.Tape()
	q, err := l.basis.matrix(t)
	if err != nil {
		return nil, nil, err
	}
	u, b := q.Transpose().MatMul(x), newBend(l.coefficients.Given(t, context))
	b.offset = b.offset.Add(t.Param(l.s).MatMul(u))
	steps := b.step(u)
	return x.Add(q.MatMul(b.shift(steps).Add(t.Param(l.r).MatMul(steps)))), b.slope(steps).Log().SumRows(), nil
}

// Inverse implements flows.Bijector. It finds the coordinates in the basis from the last to the first.
func (l *Sylvester) Inverse(y, context *ad.Tensor) (x, logDet *ad.Tensor, err error) {
	t, m := y.Tape(), l.basis.rank
	q, err := l.basis.matrix(t)
	if err != nil {
		return nil, nil, err
	}
	v, all := q.Transpose().MatMul(y), newBend(l.coefficients.Given(t, context))
	u, steps := t.Empty(m, y.Cols()), t.Empty(m, y.Cols())
	for i := m - 1; i >= 0; i-- {
		mark := t.Mark()
		b := bend{all.gain.Row(i), all.scale.Row(i), all.offset.Row(i).Add(later(l.s, i, u))}
		found, err := b.solve(v.Row(i).Sub(later(l.r, i, steps)))
		if err != nil {
			return nil, nil, err
		}
		u.Row(i).Assign(found)
		steps.Row(i).Assign(b.step(found))
		t.Release(mark)
	}
	return y.Add(q.MatMul(u.Sub(v))), all.slope(steps).Log().SumRows().Neg(), nil
}

// later returns row i of upper·x, and reads only the rows of x after i.
func later(upper *ad.Param, i int, x *ad.Tensor) *ad.Tensor {
	m := x.Rows()
	return x.Tape().Param(upper).Row(i).Reshape(m, 1).Slice(i+1, m).Reshape(1, m-i-1).MatMul(x.Slice(i+1, m))
}

// Params implements flows.Bijector.
func (l *Sylvester) Params() []*ad.Param {
	return append(append(l.coefficients.Params(), l.r, l.s), l.basis.params...)
}

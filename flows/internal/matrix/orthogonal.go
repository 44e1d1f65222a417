package matrix

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// Unit scales each column to length one. A column of zeros stays as it is.
func Unit(v *ad.Tensor) *ad.Tensor { return v.Div(v.Square().SumRows().Shift(1e-20).Sqrt()) }

// Reflections returns the product of the Householder reflections along the
// columns of v. It is I - V·T⁻¹·Vᵀ, with T the upper triangle of VᵀV and half its diagonal.
func Reflections(v *ad.Tensor) (*ad.Tensor, error) {
	t, count := v.Tape(), v.Cols()
	v = Unit(v)
	turned := v.Transpose()
	inverse, _, err := Inverse(turned.MatMul(v).Mul(constant(t, count, Above)).Add(Identity(t, count).Scale(0.5)))
	if err != nil {
		return nil, err
	}
	return Identity(t, v.Rows()).Sub(v.MatMul(inverse).MatMul(turned)), nil
}

// Orthonormal returns the matrix with orthonormal columns that is nearest to q,
// by the iteration of Björck and Bowie. The columns of q must be independent.
func Orthonormal(q *ad.Tensor) (*ad.Tensor, error) {
	const mostIterations = 100
	t := q.Tape()
	identity := Identity(t, q.Cols())
	// No singular value may start above one. The result does not depend on the scale.
	q = q.Scale(1 / math.Sqrt(floats.Norm(q.Transpose().MatMul(q).Values(), 2)))
	for range mostIterations {
		gap := identity.Sub(q.Transpose().MatMul(q))
		q = q.Add(q.MatMul(gap).Scale(0.5))
		if size := floats.Norm(gap.Values(), 2); size*size < t.Epsilon() { // each step squares the gap
			return q, nil
		}
	}
	return nil, flows.ErrNoConvergence
}

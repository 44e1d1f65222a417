// Package matrix has differentiable functions of the small square matrices
// that all observations share.
package matrix

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/causalflow/causalflow/flows/ad"
)

var errSingular = errors.New("a layer's matrix has no inverse")

// constant returns the n×n matrix that is 1 at the chosen elements and 0 elsewhere.
func constant(t *ad.Tape, n int, chosen func(row, col int) bool) *ad.Tensor {
	values := t.Floats(n * n)
	clear(values)
	for i := range values {
		if chosen(i/n, i%n) {
			values[i] = 1
		}
	}
	return t.New(n, n, values)
}

// Identity returns the n×n identity.
func Identity(t *ad.Tape, n int) *ad.Tensor {
	return constant(t, n, func(row, col int) bool { return row == col })
}

// Above is the mask of a strictly upper triangular matrix.
func Above(row, col int) bool { return row < col }

// Below is the mask of a strictly lower triangular matrix.
func Below(row, col int) bool { return row > col }

// Inverse returns a⁻¹ and log|det a|.
func Inverse(a *ad.Tensor) (inverse, logDet *ad.Tensor, err error) {
	t, n, values := a.Tape(), a.Rows(), a.Values()
	if size := floats.Norm(values, 1); math.IsNaN(size) || math.IsInf(size, 0) {
		return nil, nil, ad.ErrNotFinite
	}
	var lu mat.LU
	lu.Factorize(mat.NewDense(n, n, values))
	solved := Identity(t, n).Values()
	if columns := mat.NewDense(n, n, solved); lu.SolveTo(columns, false, columns) != nil {
		return nil, nil, errSingular
	}
	logAbs, _ := lu.LogDet()
	// The terms in the change of a are zero, and have the gradients.
	inverse, change := t.New(n, n, solved), a.Sub(a.Detach())
	return inverse.Sub(inverse.MatMul(change).MatMul(inverse)), inverse.Transpose().Mul(change).Sum().Shift(logAbs), nil
}

// Exp returns the exponential of a, by scaling and squaring.
func Exp(a *ad.Tensor) *ad.Tensor {
	norm, halvings := math.Frexp(floats.Norm(a.Values(), 2))
	if halvings < 0 {
		norm, halvings = math.Ldexp(norm, halvings), 0
	}
	power := Series(a.Scale(math.Ldexp(1, -halvings)).MatMul, min(norm, 1), Identity(a.Tape(), a.Rows()))
	for range halvings {
		power = power.MatMul(power)
	}
	return power
}

// Series returns exp(M)·x, given the product with M and a small bound on M's
// norm. It sums until the terms, and their gradients, are lost in rounding.
func Series(times func(x *ad.Tensor) *ad.Tensor, norm float64, x *ad.Tensor) *ad.Tensor {
	t := x.Tape()
	mark, sum := t.Mark(), x
	for n, bound := 1.0, 1.0; bound > t.Epsilon(); n++ {
		x = times(x).Scale(1 / n)
		sum, bound = sum.Add(x), bound*norm/n
		t.Release(mark, x, sum)
	}
	return sum
}

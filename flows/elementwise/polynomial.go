package elementwise

import (
	"math"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// SumOfSquares is the polynomial through the origin whose slope is a small
// constant plus a sum of squared polynomials (Jaini and others, 2019). Beyond a
// bound it goes on in a straight line, where a polynomial would soon overflow.
type SumOfSquares struct {
	// Polynomials is the number of squares, Degree the degree before squaring,
	// and Bound the end of the curved part. Unless positive they are 2, 3 and 3.
	Polynomials, Degree int
	Bound               float64
}

const leastSlope = 0.01

func (s SumOfSquares) withDefaults() SumOfSquares {
	return SumOfSquares{positiveOr(s.Polynomials, 2), positiveOr(s.Degree, 3), positiveOr(s.Bound, 3)}
}

// Size implements flows.Transformer.
func (s SumOfSquares) Size() int {
	s = s.withDefaults()
	return s.Polynomials * (s.Degree + 1)
}

// Forward implements flows.Transformer.
func (s SumOfSquares) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	y, slope := s.curve(theta).at(x)
	return y, slope.Log(), nil
}

// Inverse implements flows.Transformer.
func (s SumOfSquares) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	c := s.curve(theta)
	if x, err = flows.Solve(c.at, y, nil, nil); err != nil {
		return nil, nil, err
	}
	_, slope := c.at(x)
	return x, slope.Log().Neg(), nil
}

// curve reads theta as coefficients of x/Bound, and adds the constant terms that make zeros the identity.
func (s SumOfSquares) curve(theta *ad.Tensor) polynomial {
	s = s.withDefaults()
	t, k := theta.Tape(), s.Polynomials
	scale, offset := t.Floats(theta.Rows()), t.Floats(theta.Rows())
	for i := range scale {
		scale[i], offset[i] = math.Pow(s.Bound, -float64(i/k)), 0
		if i < k { // unequal, or the polynomials would stay equal under training
			offset[i] = math.Sqrt((1 - leastSlope) * float64(2*i+1) / float64(k*k))
		}
	}
	coefficients := theta.Mul(t.New(len(scale), 1, scale)).Add(t.New(len(offset), 1, offset))
	return newPolynomial(coefficients, k, leastSlope, s.Bound)
}

type polynomial struct {
	roots        *ad.Tensor // row j·count+k multiplies xʲ in the k-th polynomial to be squared
	integral     *ad.Tensor // row n multiplies xⁿ⁺¹ in the integral of the squares
	count        int
	floor, bound float64
}

func newPolynomial(roots *ad.Tensor, count int, floor, bound float64) polynomial {
	t, degree := roots.Tape(), roots.Rows()/count-1
	p := polynomial{roots, t.Empty(2*degree+1, roots.Cols()), count, floor, bound}
	for n := range p.integral.Rows() {
		sum := t.Full(count, roots.Cols(), 0)
		for i := max(0, n-degree); i <= min(n, degree); i++ {
			sum = sum.Add(roots.Slice(i*count, (i+1)*count).Mul(roots.Slice((n-i)*count, (n-i+1)*count)))
		}
		p.integral.Row(n).Assign(sum.SumRows().Scale(1 / float64(n+1)))
	}
	return p
}

func (p polynomial) at(x *ad.Tensor) (y, slope *ad.Tensor) {
	inside := x.Clamp(-p.bound, p.bound)
	slope = horner(p.roots, p.count, inside).Square().SumRows().Shift(p.floor)
	y = horner(p.integral, 1, inside).Shift(p.floor).Mul(inside)
	return y.Add(x.Sub(inside).Mul(slope)), slope
}

// horner evaluates count polynomials, whose coefficients come count rows to a power.
func horner(coefficients *ad.Tensor, count int, x *ad.Tensor) *ad.Tensor {
	x = x.Broadcast(count, x.Cols())
	last := coefficients.Rows() - count
	sum := coefficients.Slice(last, last+count)
	for from := last - count; from >= 0; from -= count {
		sum = sum.Mul(x).Add(coefficients.Slice(from, from+count))
	}
	return sum
}

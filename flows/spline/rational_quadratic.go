package spline

import "github.com/causalflow/causalflow/flows/ad"

// RationalQuadratic returns the spline of Durkan and others (2019). Its slope
// is continuous everywhere, and its inverse has a closed form.
func RationalQuadratic(bins int, bound float64) *Spline {
	return newSpline(rationalQuadratic{}, bins, bound)
}

type rationalQuadratic struct{}

func (rationalQuadratic) size(bins int) int { return 3*bins - 1 }

// knots reads widths, heights and the inner slopes. The outer slopes are one, to meet the tails.
func (rationalQuadratic) knots(g grid, theta *ad.Tensor) knots {
	k, outer := g.bins, theta.Tape().Full(1, theta.Cols(), 0)
	return knots{
		x: g.edges(theta.Slice(0, k)), y: g.edges(theta.Slice(k, 2*k)),
		slopes: ad.Concat(outer, theta.Slice(2*k, 3*k-1), outer), raw: true,
	}
}

// curve is written as a ratio of sums of positive terms, so that nothing cancels.
func (rationalQuadratic) curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	r := rest(t)
	left, right := s.first.Mul(r).Add(t), s.last.Mul(t).Add(r)
	below := t.Mul(left)
	whole := below.Add(r.Mul(right))
	return below.Div(whole), r.Mul(left).Add(t.Mul(right)).Div(whole.Square())
}

// invert solves (1-u)·o² + m·o - u = 0 for the odds o = t/(1-t), by whichever form of the root does not cancel.
func (rationalQuadratic) invert(s shape, u *ad.Tensor) (*ad.Tensor, error) {
	r := rest(u)
	m := s.first.Mul(r).Sub(s.last.Mul(u)).Scale(0.5)
	q := m.Square().Add(u.Mul(r)).Sqrt().Add(m.Abs())
	negative := m.Neg()
	return ad.Where(negative, q, u).Div(ad.Where(negative, r, u).Add(q)), nil
}

package spline

import "github.com/causalflow/causalflow/flows/ad"

// Quadratic returns the spline whose slope is piecewise linear (Müller and
// others, 2019). Its authors pair it with one-blob encoding: see nn.Options.
func Quadratic(bins int, bound float64) *Spline { return newSpline(quadratic{}, bins, bound) }

type quadratic struct{}

func (quadratic) size(bins int) int { return 2*bins + 1 }

// knots reads widths and slopes, and scales the slopes so that the spline ends at the bound.
func (quadratic) knots(g grid, theta *ad.Tensor) knots {
	x := g.edges(theta.Slice(0, g.bins))
	halfShares := steps(x).Scale(1 / (4 * g.bound))
	rises := func(slopes *ad.Tensor) *ad.Tensor {
		before, after := neighbours(slopes)
		return before.Add(after).Mul(halfShares)
	}
	slopes := positive(theta.Slice(g.bins, theta.Rows()))
	slopes = slopes.Div(rises(slopes).SumRows()).ScaleShift(1-floor, floor)
	return knots{x: x, y: g.accumulate(rises(slopes)), slopes: slopes}
}

// ends makes the end slopes add up to 2, as they would but for rounding.
func (quadratic) ends(s shape) (first, last *ad.Tensor) {
	mean := s.first.Add(s.last).Scale(0.5)
	return s.first.Div(mean), s.last.Div(mean)
}

func (q quadratic) curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	first, last := q.ends(s)
	slope = first.Mul(rest(t)).Add(last.Mul(t))
	return first.Add(slope).Mul(t).Scale(0.5), slope
}

// invert avoids the schoolbook root, which is 0/0 when the end slopes are equal.
func (q quadratic) invert(s shape, u *ad.Tensor) (*ad.Tensor, error) {
	first, last := q.ends(s)
	slope := first.Square().Mul(rest(u)).Add(last.Square().Mul(u)).Sqrt()
	return u.Scale(2).Div(first.Add(slope)).Clamp(0, 1), nil
}

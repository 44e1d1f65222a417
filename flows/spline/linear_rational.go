package spline

import "github.com/causalflow/causalflow/flows/ad"

// LinearRational returns the spline of Dolatabadi and others (2020), with two
// ratios of linear functions in each bin. Its inverse has the same form as itself.
func LinearRational(bins int, bound float64) *Spline { return newSpline(linearRational{}, bins, bound) }

type linearRational struct{}

func (linearRational) size(bins int) int { return 4*bins - 1 }

// knots reads those of a rational-quadratic spline, and then where each bin is split.
func (linearRational) knots(g grid, theta *ad.Tensor) knots {
	k := rationalQuadratic{}.knots(g, theta)
	k.splits = theta.Slice(3*g.bins-1, theta.Rows()).Sigmoid().ScaleShift(0.95, 0.025)
	return k
}

// A joint is the weighted point at which a bin's two pieces meet.
type joint struct{ t, u, weight, lastWeight *ad.Tensor }

// joint derives the weights that give the bin its end slopes. The first corner's is one.
func (linearRational) joint(s shape) joint {
	last := s.first.Div(s.last).Sqrt()
	before, after := s.split.Mul(last), rest(s.split)
	weight := s.split.Mul(s.first).Add(after.Mul(last).Mul(s.last))
	return joint{s.split, before.Div(before.Add(after)), weight, last}
}

func (l linearRational) curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	return l.joint(s).interpolate(t)
}

// invert is the same interpolation, with the axes exchanged and the weights inverted.
func (l linearRational) invert(s shape, u *ad.Tensor) (*ad.Tensor, error) {
	j, one := l.joint(s), u.Tape().Full(1, u.Cols(), 1)
	t, _ := joint{j.u, j.t, one.Div(j.weight), one.Div(j.lastWeight)}.interpolate(u)
	return t.Clamp(0, 1), nil
}

func (j joint) interpolate(t *ad.Tensor) (u, slope *ad.Tensor) {
	zero, one := t.Tape().Full(1, t.Cols(), 0), t.Tape().Full(1, t.Cols(), 1)
	second := j.t.Less(t)
	t0, t1 := ad.Where(second, j.t, zero), ad.Where(second, one, j.t)
	u0, u1 := ad.Where(second, j.u, zero), ad.Where(second, one, j.u)
	w0, w1 := ad.Where(second, j.weight, one), ad.Where(second, j.lastWeight, j.weight)
	pull := w1.Mul(t.Sub(t0))
	whole, rise := w0.Mul(t1.Sub(t)).Add(pull), u1.Sub(u0)
	return pull.Div(whole).Mul(rise).Add(u0), w0.Mul(w1).Mul(t1.Sub(t0)).Mul(rise).Div(whole.Square())
}

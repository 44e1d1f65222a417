package spline

import "github.com/causalflow/causalflow/flows/ad"

// Linear returns the spline of straight pieces over equal bins (Müller and
// others, 2019). It is the cheapest, but its density jumps at every knot.
func Linear(bins int, bound float64) *Spline { return newSpline(linear{}, bins, bound) }

type linear struct{}

func (linear) size(bins int) int { return bins }

func (linear) knots(g grid, theta *ad.Tensor) knots {
	equal := g.accumulate(theta.Tape().Full(g.bins, 1, 1/float64(g.bins)))
	k := knots{x: equal.Broadcast(g.bins+1, theta.Cols()), y: g.edges(theta)}
	if t := theta.Tape(); t.Training {
		tail := t.Full(1, theta.Cols(), 1)
		before, after := neighbours(ad.Concat(tail, steps(k.y.Detach()).Scale(float64(g.bins)/(2*g.bound)), tail))
		k.slopes = before.Mul(after).Sqrt()
	}
	return k
}

// curve has a constant slope, whose true gradient hides from earlier layers what
// a row gains or loses by crossing a knot. In training it is given the
// gradient of those jumps spread over the bin, and keeps its value.
func (linear) curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	if !t.Tape().Training {
		return t, t.Tape().Full(1, t.Cols(), 1)
	}
	return t, t.Sub(t.Detach()).Mul(s.last.Div(s.first).Log().Detach()).Shift(1)
}

func (linear) invert(_ shape, u *ad.Tensor) (*ad.Tensor, error) { return u, nil }

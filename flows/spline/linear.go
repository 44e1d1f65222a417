package spline

import "github.com/causalflow/causalflow/flows/ad"

// Linear returns the spline of straight pieces over equal bins (Müller and
// others, 2019). It is the cheapest, but its density jumps at every knot.
func Linear(bins int, bound float64) *Spline { return newSpline(linear{}, bins, bound) }

type linear struct{}

func (linear) size(bins int) int { return bins }

func (linear) knots(g grid, theta *ad.Tensor) knots {
	equal := g.accumulate(theta.Tape().Full(g.bins, 1, 1/float64(g.bins)))
	return knots{x: equal.Broadcast(g.bins+1, theta.Cols()), y: g.edges(theta)}
}

func (linear) curve(_ shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	return t, t.Tape().Full(1, t.Cols(), 1)
}

func (linear) invert(_ shape, u *ad.Tensor) (*ad.Tensor, error) { return u, nil }

package spline

import (
	"math"

	"github.com/causalflow/causalflow/flows"
	"github.com/causalflow/causalflow/flows/ad"
)

// Cubic returns the spline of Durkan and others (2019), which Steffen's rule
// for the slopes keeps monotone. Its inverse is found by iteration.
func Cubic(bins int, bound float64) *Spline { return newSpline(cubic{}, bins, bound) }

type cubic struct{}

func (cubic) size(bins int) int { return 2*bins + 2 }

// knots reads widths, heights and the two outer slopes.
func (cubic) knots(g grid, theta *ad.Tensor) knots {
	k := g.bins
	x, y := g.edges(theta.Slice(0, k)), g.edges(theta.Slice(k, 2*k))
	widths := steps(x)
	chords := steps(y).Div(widths)
	leftWidth, rightWidth := neighbours(widths)
	left, right := neighbours(chords)
	parabola := left.Mul(rightWidth).Add(right.Mul(leftWidth)).Div(leftWidth.Add(rightWidth))
	inner := parabola.Min(left.Min(right).Scale(2))
	// At 0 or 3 times its bin's chord, an outer slope would let the curve go flat.
	outer := theta.Slice(2*k, 2*k+2).Shift(-math.Ln2).Sigmoid().ScaleShift(2.7, 0.1)
	return knots{x: x, y: y, slopes: ad.Concat(outer.Row(0).Mul(chords.Row(0)), inner, outer.Row(1).Mul(chords.Row(k-1)))}
}

// curve uses the Bernstein basis, in which the slope at each end is exact.
func (cubic) curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor) {
	r := rest(t)
	tt, tr, rr := t.Square(), t.Mul(r), r.Square()
	start, middle := s.first.Mul(rr), s.last.ScaleShift(-1, 3)
	u = start.Add(middle.Mul(tr)).Add(tt).Mul(t)
	return u, start.Add(middle.Sub(s.first).Mul(tr).Scale(2)).Add(s.last.Mul(tt))
}

// invert iterates, because the closed form is fragile as the cubic term vanishes.
func (c cubic) invert(s shape, u *ad.Tensor) (*ad.Tensor, error) {
	curve := func(t *ad.Tensor) (u, slope *ad.Tensor) { return c.curve(s, t) }
	return flows.Solve(curve, u, u.Tape().Full(1, 1, 0), u.Tape().Full(1, 1, 1))
}

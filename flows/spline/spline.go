// Package spline has monotone splines: flexible maps of one number, for
// element-wise, coupling and autoregressive layers.
//
// Each maps [-bound, bound] onto itself through a number of bins, and is the
// identity outside. A constructor takes fewer than 2 bins to mean 8, and a
// bound that is not positive to mean 4. RationalQuadratic is the usual choice.
package spline

import (
	"math"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Spline is a flows.Transformer.
type Spline struct {
	grid
	family family
}

// A family is a kind of spline. Its curve is that of one bin, scaled to rise
// from (0, 0) to (1, 1); all the rest is common to every kind.
type family interface {
	size(bins int) int
	knots(g grid, theta *ad.Tensor) knots
	curve(s shape, t *ad.Tensor) (u, slope *ad.Tensor)
	invert(s shape, u *ad.Tensor) (t *ad.Tensor, err error)
}

func newSpline(f family, bins int, bound float64) *Spline {
	s := &Spline{grid{8, 4}, f}
	if bins >= 2 {
		s.bins = bins
	}
	if bound > 0 {
		s.bound = bound
	}
	return s
}

// Size implements flows.Transformer.
func (s *Spline) Size() int { return s.family.size(s.bins) }

// Forward implements flows.Transformer.
func (s *Spline) Forward(x, theta *ad.Tensor) (y, logSlope *ad.Tensor, err error) {
	y, logSlope = s.forward(x, s.family.knots(s.grid, theta))
	return y, logSlope, nil
}

// Inverse implements flows.Transformer.
func (s *Spline) Inverse(y, theta *ad.Tensor) (x, logSlope *ad.Tensor, err error) {
	return s.inverse(y, s.family.knots(s.grid, theta))
}

func (s *Spline) forward(x *ad.Tensor, k knots) (y, logSlope *ad.Tensor) {
	inside := x.Clamp(-s.bound, s.bound) // first, so that no tail reaches the bin's arithmetic
	b := k.bin(k.x.Search(inside))
	u, slope := s.family.curve(b.shape, b.x.share(inside))
	return s.withTails(x, b.y.at(u), slope.Mul(b.slope).Log())
}

func (s *Spline) inverse(y *ad.Tensor, k knots) (x, logSlope *ad.Tensor, err error) {
	inside := y.Clamp(-s.bound, s.bound)
	b := k.bin(k.y.Search(inside))
	t, err := s.family.invert(b.shape, b.y.share(inside))
	if err != nil {
		return nil, nil, err
	}
	_, slope := s.family.curve(b.shape, t)
	x, logSlope = s.withTails(y, b.x.at(t), slope.Mul(b.slope).Log().Neg())
	return x, logSlope, nil
}

func (s *Spline) withTails(in, out, logSlope *ad.Tensor) (_, _ *ad.Tensor) {
	beyond := in.Detach().Abs().Shift(-s.bound)
	return ad.Where(beyond, in, out), ad.Where(beyond, in.Tape().Full(1, in.Cols(), 0), logSlope)
}

// floor is the least slope at a knot, and the least share of the interval that a bin takes.
const floor = 1e-3

// positive maps the line onto the slopes above the floor, and zero to one.
func positive(raw *ad.Tensor) *ad.Tensor { return raw.Softplus().ScaleShift((1-floor)/math.Ln2, floor) }

// rest is 1 - t.
func rest(t *ad.Tensor) *ad.Tensor { return t.ScaleShift(-1, 1) }

package spline

import "github.com/causalflow/causalflow/flows/ad"

type grid struct {
	bins  int
	bound float64
}

// edges cuts the interval into bins whose widths are a softmax of raw, with a floor.
func (g grid) edges(raw *ad.Tensor) *ad.Tensor {
	return raw.Partition(g.bound, min(floor, 0.5/float64(g.bins)))
}

// accumulate lays bins with the given shares end to end. The last edge is the bound exactly.
func (g grid) accumulate(shares *ad.Tensor) *ad.Tensor {
	starts := shares.Slice(0, g.bins-1).CumSum().ScaleShift(2*g.bound, -g.bound)
	return ad.Concat(starts, shares.Tape().Full(1, shares.Cols(), g.bound))
}

// knots have a row for each edge of a bin, and a column for each spline.
type knots struct {
	x, y   *ad.Tensor
	slopes *ad.Tensor // nil for straight pieces
	raw    bool       // the slopes have yet to pass through positive, which is cheaper after picking two
	splits *ad.Tensor // a row for each bin of a linear-rational spline
}

// A bin holds, for each element, the piece of its spline that it falls in.
type bin struct {
	x, y  span
	slope *ad.Tensor // from corner to corner
	shape shape
}

// A shape holds the slopes at a bin's ends, as multiples of that from corner to corner.
type shape struct{ first, last, split *ad.Tensor }

func (k knots) bin(index *ad.Tensor) bin {
	b := bin{x: spanAt(k.x, index), y: spanAt(k.y, index)}
	b.slope = b.y.length.Div(b.x.length)
	if k.slopes != nil {
		first, last := k.slopes.Pick(index, 0), k.slopes.Pick(index, 1)
		if k.raw {
			first, last = positive(first), positive(last)
		}
		b.shape.first, b.shape.last = first.Div(b.slope), last.Div(b.slope)
	}
	if k.splits != nil {
		b.shape.split = k.splits.Pick(index, 0)
	}
	return b
}

type span struct{ start, length *ad.Tensor }

func spanAt(edges, index *ad.Tensor) span {
	start := edges.Pick(index, 0)
	return span{start, edges.Pick(index, 1).Sub(start)}
}

// share tells how far along the span v lies. Rounding is monotone, so it is never outside [0, 1].
func (s span) share(v *ad.Tensor) *ad.Tensor { return v.Sub(s.start).Div(s.length) }

func (s span) at(share *ad.Tensor) *ad.Tensor { return share.Mul(s.length).Add(s.start) }

// steps returns the differences of successive rows.
func steps(x *ad.Tensor) *ad.Tensor {
	before, after := neighbours(x)
	return after.Sub(before)
}

// neighbours returns x without its last row, and without its first.
func neighbours(x *ad.Tensor) (before, after *ad.Tensor) {
	return x.Slice(0, x.Rows()-1), x.Slice(1, x.Rows())
}

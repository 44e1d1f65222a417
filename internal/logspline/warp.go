package logspline

import (
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A warp is the scale on which a spline has evenly spaced knots.
type warp struct {
	centre, scale float64
	asinh         bool
}

// apply sets t to the warp of x, and returns the weighted sum of its log-slopes.
func (w warp) apply(t, x, weights []float64) (jacobian float64) {
	for i, v := range x {
		t[i] = (v - w.centre) / w.scale
	}
	jacobian = -simd.Sum(weights) * math.Log(w.scale)
	if !w.asinh {
		return jacobian
	}
	stretch := make([]float64, len(t))
	simd.Mul(stretch, t, t)
	simd.ScaleShift(stretch, stretch, 1, 1)
	simd.Sqrt(stretch, stretch)
	simd.Abs(t, t)
	simd.Add(t, t, stretch)
	simd.Log(t, t)
	for i, v := range x {
		t[i] = math.Copysign(t[i], v-w.centre)
	}
	simd.Log(stretch, stretch)
	return jacobian - simd.Dot(stretch, weights)
}

// invert returns the value whose warp is t, and the warp's slope there.
func (w warp) invert(t float64) (x, slope float64) {
	if !w.asinh {
		return w.centre + w.scale*t, 1 / w.scale
	}
	return w.centre + w.scale*math.Sinh(t), 1 / (w.scale * math.Cosh(t))
}

// warps lists the scales worth trying: the raw one; for long tails, asinh about
// the median; and for one long tail, asinh about the other edge, which is
// nearly a shifted logarithm.
func (s *sample) warps() []warp {
	warps := []warp{{centre: s.mean, scale: s.sd}}
	add := func(centre, scale float64) {
		if scale > 1e-100*(s.high-s.low) {
			warps = append(warps, warp{centre, scale, true})
		}
	}
	x, last := slices.Clone(s.x), len(s.x)-1
	median := (nth(x, last/2) + nth(x, last-last/2)) / 2
	spread := nth(x, last-last/4) - nth(x, last/4)
	if last < 300 || s.high-s.low > 5*spread { // a few values seldom show their tails
		add(median, spread/2)
	}
	switch below, above := median-s.low, s.high-median; {
	case above > 2*below:
		add(s.low, nth(x, last/10)-s.low)
	case below > 2*above:
		add(s.high, s.high-nth(x, last-last/10))
	}
	if len(warps) > 1 && s.high-s.low > 15*spread {
		return warps[1:] // raw knots would be too far apart
	}
	return warps
}

// nth returns the value that sorting would put at x[k], and reorders x.
func nth(x []float64, k int) float64 {
	// The pivot's place hops about, so that no ordinary order of rows is slow.
	for low, high, hop := 0, len(x)-1, uint64(1); low < high; {
		hop = hop*6364136223846793005 + 1442695040888963407
		pivot := x[low+int(hop>>33)%(high-low+1)]
		i, j := low, high
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return x[k]
}

package smooth

import (
	"errors"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A warp is a learned increasing map. Its slope is linear between the knots and
// constant beyond them, and it leaves the anchor knot where it is.
type warp struct {
	Knots  []float64 `json:"knots"`
	Anchor int       `json:"anchor"`
	// The logarithms of the slopes at the knots are a weighted sum of these shapes.
	Shapes [][]float64 `json:"shapes"`
	weights

	quadratic
}

// A quadratic is a spline by its heights and slopes at the knots.
type quadratic struct{ heights, slopes []float64 }

// integrate returns the spline with the given slopes that is zero at the anchor.
func (w *warp) integrate(slopes []float64) quadratic {
	heights := make([]float64, len(slopes))
	for k := 1; k < len(heights); k++ {
		heights[k] = heights[k-1] + (slopes[k-1]+slopes[k])/2*(w.Knots[k]-w.Knots[k-1])
	}
	simd.ScaleShift(heights, heights, 1, -heights[w.Anchor])
	return quadratic{heights, slopes}
}

// prepare builds the spline from the coefficients.
func (w *warp) prepare() {
	slopes := make([]float64, len(w.Knots))
	for k, shape := range w.Shapes {
		simd.Axpy(slopes, w.Coefficients[k], shape)
	}
	simd.Clamp(slopes, slopes, -20, 20)
	simd.Exp(slopes, slopes)
	w.quadratic = w.integrate(slopes)
	simd.ScaleShift(w.heights, w.heights, 1, w.Knots[w.Anchor])
}

// outerSlope is the slope beyond the first or the last knot. It is never less
// than on the way there from the anchor, lest the inverse run away.
func (w *warp) outerSlope(k int) float64 {
	if k == w.Anchor {
		return w.slopes[k]
	}
	return max(w.slopes[k], (w.heights[k]-w.heights[w.Anchor])/(w.Knots[k]-w.Knots[w.Anchor]))
}

// place returns the interval of u, how far through it u lies, and the weights
// of the slopes at its ends in the rise from its start to u.
func (w *warp) place(u float64) (k int, t, left, right float64) {
	k = interval(w.Knots, u)
	width := w.Knots[k+1] - w.Knots[k]
	t = min(max((u-w.Knots[k])/width, 0), 1)
	right = width*t*t/2 + max(u-w.Knots[k+1], 0)
	return k, t, u - w.Knots[k] - right, right
}

// outside returns the first or the last of the points if v lies beyond it.
func outside(points []float64, v float64) (k int, beyond bool) {
	if v < points[0] {
		return 0, true
	}
	return len(points) - 1, v > points[len(points)-1]
}

// apply warps u in place and, unless logSlope is nil, adds the logarithm of the derivative.
func (w *warp) apply(u, logSlope []float64) {
	for i, v := range u {
		var slope float64
		if k, beyond := outside(w.Knots, v); beyond {
			slope = w.outerSlope(k)
			u[i] = w.heights[k] + slope*(v-w.Knots[k])
		} else {
			k, t, left, right := w.place(v)
			slope = (1-t)*w.slopes[k] + t*w.slopes[k+1]
			u[i] = w.heights[k] + left*w.slopes[k] + right*w.slopes[k+1]
		}
		if logSlope != nil {
			logSlope[i] += math.Log(slope)
		}
	}
}

func (w *warp) invert(h []float64) {
	for i, v := range h {
		if k, beyond := outside(w.heights, v); beyond {
			h[i] = w.Knots[k] + (v-w.heights[k])/w.outerSlope(k)
			continue
		}
		k := interval(w.heights, v)
		rise, slope := v-w.heights[k], w.slopes[k]
		bend := (w.slopes[k+1] - slope) / (w.Knots[k+1] - w.Knots[k])
		h[i] = w.Knots[k] + 2*rise/(slope+math.Sqrt(max(slope*slope+2*bend*rise, 0)))
	}
}

func (w *warp) validate() error {
	if !increasing(w.Knots) || w.Anchor < 0 || w.Anchor >= len(w.Knots) ||
		slices.ContainsFunc(w.Shapes, func(shape []float64) bool { return len(shape) != len(w.Knots) }) {
		return errors.New("a warp needs rising knots, and shapes that match them")
	}
	return w.weights.validate(len(w.Shapes))
}

// A warpFit learns a warp of the response together with its location. To the
// regression it is one more term, u - h(u), which is not linear in its
// coefficients. All its methods do nothing on nil.
type warpFit struct {
	warp
	// size is the overall slope. It trades exactly against the noise's scale,
	// and is free only so that the shape can move without waiting for the scale.
	size, shape *block
	u           []float64
	places      []cell    // the weights of a knot's height and of two slopes
	mass        []float64 // the weight of the rows around each knot
	tangents    []quadratic
}

// hasStrays reports whether a few values lie far beyond all the others. A warp
// would flatten to draw them in, and then magnify every effect on their rows.
func hasStrays(sorted []float64) bool {
	last := len(sorted) - 1
	few := min(max(2, len(sorted)/100), last/3)
	return sorted[last]-sorted[0] > 8*(sorted[last-few]-sorted[few])
}

// newWarpFit returns nil if the values cannot support a warp.
func newWarpFit(u, weights []float64) *warpFit {
	sorted := sortedSample(u)
	knots, _ := placeKnots(sorted)
	if !increasing(knots) || hasStrays(sorted) {
		return nil
	}
	const orders = 10
	w := &warpFit{size: newBlock(1, 1), shape: newBlock(orders, 1)}
	w.Knots, w.Anchor = knots, interval(knots, quantile(sorted, 0.5))
	w.bind(u, weights)
	w.Shapes = [][]float64{swells()[0]}
	for order := 1; order <= orders; order++ {
		shape := slices.Clone(swells()[order])
		simd.ScaleShift(shape, shape, 1, -simd.Dot(shape, w.mass)/simd.Sum(w.mass))
		w.Shapes = append(w.Shapes, shape)
		w.shape.roughness = append(w.shape.roughness, math.Log(float64(order)))
	}
	w.shape.tuned, w.shape.decay = true, usualDecay
	w.shape.setPrior(1)
	return w
}

// bind moves the fit to other rows.
func (w *warpFit) bind(u, weights []float64) {
	if w == nil {
		return
	}
	w.u, w.places, w.mass = u, make([]cell, len(u)), make([]float64, knotCount)
	for i, v := range u {
		k, t, left, right := w.place(v)
		w.places[i] = cell{k, [4]float64{left, right}}
		w.mass[k] += weights[i] * (1 - t)
		w.mass[k+1] += weights[i] * t
	}
}

func (w *warpFit) parts() []*block {
	if w == nil {
		return nil
	}
	return []*block{w.size, w.shape}
}

func (q quadratic) at(c *cell) float64 {
	return q.heights[c.first] + c.weights[0]*q.slopes[c.first] + c.weights[1]*q.slopes[c.first+1]
}

func (w *warpFit) addTo(eta []float64) {
	if w == nil {
		return
	}
	w.Coefficients, w.tangents = slices.Concat(w.size.Coefficients, w.shape.Coefficients), nil
	w.prepare()
	for i, u := range w.u {
		eta[i] += u - w.at(&w.places[i])
	}
}

// fill writes the derivatives of the term as the blocks' rows of x.
func (w *warpFit) fill(x matrix, from, to int) {
	if w == nil {
		return
	}
	for _, shape := range w.Shapes[len(w.tangents):] {
		slopes := make([]float64, knotCount)
		simd.Mul(slopes, shape, w.slopes)
		w.tangents = append(w.tangents, w.integrate(slopes))
	}
	places := w.places[from:to]
	for k, tangent := range w.tangents {
		column := x.Row(w.size.at + k)
		for i := range places {
			column[i] = -tangent.at(&places[i])
		}
	}
}

// logSlopes returns the warp's share of the log-likelihood, with the logarithm
// of the slope taken as linear between knots.
func (w *warpFit) logSlopes() (sum float64) {
	if w == nil {
		return 0
	}
	for k, slope := range w.slopes {
		sum += w.mass[k] * math.Log(slope)
	}
	return sum
}

// amend adds to the normal equations the gradient of logSlopes, and the
// curvature that Gauss-Newton leaves out, which at the optimum is the mass.
func (w *warpFit) amend(s *system) {
	if w == nil {
		return
	}
	weighted := make([]float64, knotCount)
	for k, shape := range w.Shapes {
		simd.Mul(weighted, shape, w.mass)
		s.gradient[w.size.at+k] += simd.Sum(weighted)
		for m, other := range w.Shapes[:k+1] {
			s.gram.Row(w.size.at + k)[w.size.at+m] += simd.Dot(weighted, other)
		}
	}
}

// freeze returns the warp as it stands in r.
func (w *warpFit) freeze(r *Regression) *warp {
	size, shape := r.posterior(w.size), r.posterior(w.shape)
	frozen := w.warp
	frozen.Precisions, frozen.Spread = slices.Concat(size.Precisions, shape.Precisions), slices.Concat(size.Spread, shape.Spread)
	return &frozen
}

package smooth

import (
	"errors"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// mostCuts is the most knots that a ladder spaces out. A narrower range has one at every number.
const mostCuts = 48

// cuts are the thresholds of a [Ladder]: cut k parts the number k from k+1. They
// are linear between the knots and beyond them, and zero at the anchor knot. The
// logarithms of the gaps between knots are a weighted sum of [cuts.shapes].
type cuts struct {
	Knots  []float64 `json:"knots"`
	Anchor int       `json:"anchor,omitempty"`
	weights

	basis         matrix
	gaps, heights []float64
}

// spaceKnots returns whole numbers from first to last. If there are too many for
// each to have one, they are evenly spaced, or for a count ever further apart.
func spaceKnots(first, last float64, count bool) []float64 {
	knots := []float64{first}
	for left := float64(mostCuts - 1); knots[len(knots)-1] < max(last, first+1); left-- {
		at := knots[len(knots)-1]
		step := (last - at) / left
		if count {
			step = (at + 1) * (math.Pow((last+1)/(at+1), 1/left) - 1)
		}
		knots = append(knots, at+max(math.Round(step), 1))
	}
	return knots
}

// shapes returns a row for the overall size of the gaps, then for a count one
// that changes the power of a Box-Cox transformation, and then cosines. A last
// row, whose weight is always one, gives even steps, or for a count a square root.
func (c *cuts) shapes(top int) matrix {
	gaps := len(c.Knots) - 1
	sizes, logs, base := slices.Repeat([]float64{1}, gaps), make([]float64, gaps), make([]float64, gaps)
	for m := range gaps {
		logs[m] = math.Log(c.Knots[m] + c.Knots[m+1] + 2)
		base[m] = math.Log(c.Knots[m+1] - c.Knots[m])
	}
	var rows []float64
	if top != 1 {
		rows = sizes
	}
	if top == 0 {
		simd.Axpy(base, -0.5, logs)
		rows = append(rows, centred(logs)...)
	}
	for order := 1; order < gaps; order++ {
		for m := range gaps {
			rows = append(rows, math.Cos(math.Pi*float64(order)*(float64(m)+0.5)/float64(gaps)))
		}
	}
	return simd.Dense(append(rows, centred(base)...), len(rows)/gaps+1, gaps)
}

func centred(values []float64) []float64 {
	simd.ScaleShift(values, values, 1, -simd.Sum(values)/float64(len(values)))
	return values
}

// prepare finds the cuts from the coefficients.
func (c *cuts) prepare(top int) {
	if c.basis.Data == nil {
		c.basis = c.shapes(top)
	}
	c.gaps, c.heights = slices.Clone(c.basis.Row(c.basis.Rows-1)), make([]float64, len(c.Knots))
	for k, coefficient := range c.Coefficients {
		simd.Axpy(c.gaps, coefficient, c.basis.Row(k))
	}
	for m, logGap := range c.gaps {
		if !(logGap > -14) {
			logGap = -14
		}
		c.gaps[m] = math.Exp(min(logGap, 8))
		c.heights[m+1] = c.heights[m] + c.gaps[m]
	}
	simd.ScaleShift(c.heights, c.heights, 1, -c.heights[c.Anchor])
}

func (c *cuts) slope(m int) float64 { return c.gaps[m] / (c.Knots[m+1] - c.Knots[m]) }

// at returns cut k.
func (c *cuts) at(k float64) float64 {
	m := interval(c.Knots, k)
	return c.heights[m] + (k-c.Knots[m])*c.slope(m)
}

// position inverts at. Rounded up, it is the number that a height falls on.
func (c *cuts) position(height float64) float64 {
	m := interval(c.heights, height)
	return c.Knots[m] + (height-c.heights[m])/c.slope(m)
}

// cover returns how many times gap m counts toward cut k.
func (c *cuts) cover(m int, k float64) float64 {
	part := (k - c.Knots[m]) / (c.Knots[m+1] - c.Knots[m])
	if m > 0 {
		part = max(part, 0)
	}
	if m < len(c.Knots)-2 {
		part = min(part, 1)
	}
	if m < c.Anchor {
		part--
	}
	return part
}

func (c *cuts) validate(top int) error {
	fraction := func(k float64) bool { return k != math.Floor(k) || k < 0 || k > largestWhole }
	if !increasing(c.Knots) || slices.ContainsFunc(c.Knots, fraction) || c.Anchor < 0 || c.Anchor >= len(c.Knots) {
		return errors.New("cuts need rising whole numbers as knots, with the anchor among them")
	}
	return c.weights.validate(c.shapes(top).Rows - 1)
}

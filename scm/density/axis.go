package density

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// An axis maps one column's values to the flow's coordinate and back.
type axis struct {
	mechanism.Variable
	// Knee, if set, is where a long-tailed column turns from a linear scale to a logarithmic one.
	Knee float64 `json:"knee,omitempty"`
	// Masses are the limits of the domain on which values heap.
	Masses []float64 `json:"masses,omitempty"`
	// Centre and Spread are the coordinate's mean and standard deviation.
	Centre float64 `json:"centre"`
	Spread float64 `json:"spread"`
}

func newAxis(column mechanism.Column) *axis {
	const longTail, heaped = 2, 0.01
	a := &axis{Variable: column.Variable}
	seen := array.Observed(column.Data)
	if a.Values == nil && a.Type != mechanism.Continuous && a.Type != mechanism.Bounded && stat.Skew(seen, nil) > longTail {
		positive := slices.DeleteFunc(slices.Clone(seen), func(x float64) bool { return x <= 0 })
		slices.Sort(positive)
		a.Knee = positive[len(positive)/4]
	}
	if a.Type == mechanism.Bounded || a.Type == mechanism.ZeroInflated {
		low, high := a.limits()
		for _, limit := range []float64{low, high} {
			if ties := floats.Count(func(x float64) bool { return x == limit }, seen); ties > 1 && float64(ties) >= heaped*float64(len(seen)) {
				a.Masses = append(a.Masses, limit)
			}
		}
	}
	for i, x := range seen {
		seen[i], _ = a.encode(x, 0.5)
	}
	a.Centre, a.Spread = stat.MeanStdDev(seen, nil)
	return a
}

func (a *axis) validate() error {
	if a.Knee < 0 || a.Spread <= 0 {
		return errors.New("a column's scale is not positive")
	}
	return a.Validate()
}

func (a *axis) limits() (low, high float64) {
	switch a.Type {
	case mechanism.Continuous:
		return math.Inf(-1), math.Inf(1)
	case mechanism.Bounded:
		return a.Low, a.High
	default:
		return 0, math.Inf(1)
	}
}

func (a *axis) hasCells() bool {
	return a.Values != nil || a.Type == mechanism.Count || a.Masses != nil
}

// encode returns x's coordinate, at the given share of the way through its cell
// if it has one, and the log of the coordinate's rate of change.
func (a *axis) encode(x, share float64) (coordinate, logSlope float64) {
	switch {
	case math.IsNaN(x):
		return x, 0
	case a.Values != nil:
		level, _ := slices.BinarySearch(a.Values, x)
		return float64(level) + share - 0.5, 0
	case a.Type == mechanism.Count:
		return a.warp(x + share - 0.5)
	case slices.Contains(a.Masses, x): // Its cell lies just outside the domain.
		edge, _ := a.warp(x)
		if x > a.Low {
			return edge + share*a.Spread, math.Log(a.Spread)
		}
		return edge - share*a.Spread, math.Log(a.Spread)
	}
	return a.warp(x)
}

func (a *axis) warp(x float64) (coordinate, logSlope float64) {
	if a.Knee == 0 {
		return x, 0
	}
	return math.Asinh(x / a.Knee), -math.Log(math.Hypot(x, a.Knee))
}

// decode inverts encode, and brings any other coordinate into the domain.
func (a *axis) decode(coordinate float64) float64 {
	if a.Values != nil {
		return a.Values[int(min(max(math.Round(coordinate), 0), float64(len(a.Values)-1)))]
	}
	x := coordinate
	if a.Knee > 0 {
		x = a.Knee * math.Sinh(coordinate)
	}
	low, high := a.limits()
	nearest := min(max(x, low), high)
	switch {
	case a.Type == mechanism.Count:
		return math.Round(nearest)
	case slices.Contains(a.Masses, nearest):
		return nearest
	}
	return min(max(nearest+(nearest-x), low), high) // Reflect, so as not to make a mass.
}

package discovery

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// standardise gives a number a mean of zero and a spread of one, which leaves
// nothing of its units or of the type that they suggested.
func (v *variable) standardise() {
	present := array.Observed(v.Data)
	low, span := floats.Min(present), floats.Max(present)-floats.Min(present)
	if span == 0 { // in a sample of the rows
		span = 1
	}
	for i, x := range present {
		present[i] = (x - low) / span
	}
	mean, sd := stat.MeanStdDev(present, nil)
	v.centre, v.unit = low+span*mean, span*max(sd, 1e-9)
	for i, x := range v.Data {
		v.Data[i] = (x - v.centre) / v.unit
	}
	v.Variable = mechanism.Variable{Name: v.Name, Type: mechanism.Continuous}
}

// A taming is the map asinh((x - centre) / width), and the moments before it.
type taming struct{ centre, width, mean, sd float64 }

// tame draws in tails so long that a few rows would dominate a fit. A map of one
// variable changes no ratio of likelihoods, only how well they are estimated.
// With one long tail the map is nearly a logarithm of the distance from the other end.
func (v *variable) tame() {
	const (
		longest  = 12 // times the spread of the middle 80%
		lopsided = 1.5
	)
	sorted := array.SortedObserved(v.Data)
	last := len(sorted) - 1
	low, median, high := sorted[0], (sorted[last/2]+sorted[last-last/2])/2, sorted[last]
	lower, upper := sorted[last/10], sorted[last-last/10]
	t := &taming{median, upper - lower, v.centre, v.unit}
	if v.Type == mechanism.Unordered || t.width == 0 || high-low < longest*t.width {
		return
	}
	switch few := max(last/50, 1); {
	case upper-median > lopsided*(median-low) && sorted[few] > low:
		t.centre, t.width = 2*low-sorted[few], sorted[few]-low
	case median-lower > lopsided*(high-median) && sorted[last-few] < high:
		t.centre, t.width = 2*high-sorted[last-few], high-sorted[last-few]
	}
	for i, x := range v.Data {
		v.Data[i] = math.Asinh((x - t.centre) / t.width)
	}
	v.tamed = t
	v.standardise()
}

// restore puts values back into the variable's own units, in place.
func (v *variable) restore(values []float64) []float64 {
	simd.ScaleShift(values, values, v.unit, v.centre)
	if t := v.tamed; t != nil {
		for i, value := range values {
			values[i] = t.mean + t.sd*(t.centre+t.width*math.Sinh(value))
		}
	}
	return values
}

package discovery

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/simd"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// standardise gives a number a mean of zero and a spread of one, which leaves
// nothing of its units or of the type that they suggested.
func (v *variable) standardise() {
	present := slices.DeleteFunc(slices.Clone(v.Data), math.IsNaN)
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

// restore puts standardised values back into the variable's own units, in place.
func (v *variable) restore(values []float64) []float64 {
	simd.ScaleShift(values, values, v.unit, v.centre)
	return values
}

// tame draws in tails so long that a few rows would dominate a rough fit. A map of
// one variable changes no ratio of likelihoods, only how well they are estimated.
func (v *variable) tame() {
	const longest = 12 // times the spread of the middle 80%
	sorted := slices.DeleteFunc(slices.Clone(v.Data), math.IsNaN)
	slices.Sort(sorted)
	last := len(sorted) - 1
	median, spread := (sorted[last/2]+sorted[last-last/2])/2, sorted[last-last/10]-sorted[last/10]
	if v.Type == mechanism.Unordered || spread == 0 || sorted[last]-sorted[0] < longest*spread {
		return
	}
	for i, x := range v.Data {
		v.Data[i] = math.Asinh((x - median) / spread)
	}
	v.standardise()
}

// Package indep tests whether two groups of columns are independent.
//
// The statistic is the Hilbert-Schmidt independence criterion on a few features
// of each column: cosines of a number's rank, or indicators of a category. It
// therefore ignores units and outliers, draws no random numbers and, after one
// sort, takes linear time. Its null distribution is a weighted sum of
// chi-squares, matched to a gamma distribution on three cumulants.
package indep

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Result is the outcome of a test.
type Result struct {
	// P is the chance of so large a statistic between independent columns.
	P float64
	// Z is the statistic's excess over its null mean, in null standard
	// deviations. It still ranks results whose P is zero.
	Z float64
	// Strength estimates the dependence, from 0 to 1, whatever the number of rows.
	// It reads roughly like a squared correlation.
	Strength float64
}

// Test tests a against b, which must have the same rows. A side that never
// varies is independent of everything.
func Test(a, b *Side) Result {
	if len(a.features) == 0 || len(b.features) == 0 {
		return Result{P: 1}
	}
	var sum float64
	for _, f := range a.features {
		for _, g := range b.features {
			product := simd.Dot(f, g)
			sum += product * product
		}
	}
	// Over all pairings of the rows, the statistic has exactly this mean.
	freedom := float64(len(a.features[0]) - 1)
	excess := freedom*sum - a.traces[0]*b.traces[0]
	second, third := a.traces[1]*b.traces[1], a.traces[2]*b.traces[2]
	z := excess / math.Sqrt(2*second)
	shape := second * second * second / (2 * third * third)
	return Result{
		P:        mathext.GammaIncRegComp(shape, max(0, shape+z*math.Sqrt(shape))),
		Z:        z,
		Strength: max(0, excess/freedom/math.Sqrt(second)),
	}
}

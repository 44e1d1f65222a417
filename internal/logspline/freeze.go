package logspline

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
)

// A frozen map has two pieces for each segment of the spline.
const (
	bins     = 2 * segments
	binWidth = 0.5
)

// freeze turns the spline into a map to normal noise that matches its
// distribution function and its density at every knot.
func (s *spline) freeze() *Density {
	// A twentieth of a row is spread evenly, so that gaps and the far side of an
	// edge are unlikely but not absurd.
	floor := 0.05 / (segments * s.total)
	// A tail gets the mass that a Gaussian of the sample's spread has beyond about
	// four standard deviations, for its height there.
	tail := func(end float64) float64 { return (math.Exp(s.coefficients.at(end)) + floor) * s.sd / 4 }
	mass, below := binMasses(&s.coefficients), tail(0)
	total := below + floats.Sum(mass) + floor*segments + tail(segments)

	d := &Density{make([]float64, bins+1), make([]float64, bins+1), make([]float64, bins+1)}
	for k := range d.x {
		if k > 0 {
			below += mass[k-1] + floor*binWidth
		}
		position := binWidth * float64(k)
		x, slope := s.invert(s.origin + s.step*position)
		z := normal.Quantile(below / total)
		density := (math.Exp(s.coefficients.at(position)) + floor) / total * slope / s.step
		d.x[k], d.z[k], d.slope[k] = x, z, density*math.Exp(-normal.LogPDF(z))
	}
	return d
}

// at returns the spline with the coefficients v at a position.
func (v *vector) at(position float64) float64 {
	k := min(int(position), segments-1)
	b := basis(position - float64(k))
	return v.window(k, &b)
}

func binMasses(beta *vector) []float64 {
	mass, heights := make([]float64, bins), make([]float64, bins)
	for _, node := range nodes {
		for k := range heights {
			heights[k] = beta.at(binWidth * (float64(k) + node.at))
		}
		simd.Exp(heights, heights)
		simd.Axpy(mass, binWidth*node.weight, heights)
	}
	return mass
}

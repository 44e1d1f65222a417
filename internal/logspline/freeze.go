package logspline

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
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
	tail := func(end float64) float64 { return (height(&s.coefficients, end) + floor) * s.sd / 4 }
	mass, below := binMasses(&s.coefficients), tail(0)
	total := below + floats.Sum(mass[:]) + floor*segments + tail(segments)

	d := &Density{make([]float64, bins+1), make([]float64, bins+1), make([]float64, bins+1)}
	for k := range d.x {
		if k > 0 {
			below += mass[k-1] + floor*binWidth
		}
		position := binWidth * float64(k)
		x, slope := s.invert(s.origin + s.step*position)
		z := mathext.NormalQuantile(min(below/total, 1))
		density := (height(&s.coefficients, position) + floor) / total * slope / s.step
		d.x[k], d.z[k], d.slope[k] = x, z, density*math.Exp(z*z/2+logRoot2Pi)
	}
	return d
}

// height returns the density of a position under the coefficients beta.
func height(beta *vector, position float64) float64 {
	k := min(int(position), segments-1)
	b := basis(position - float64(k))
	return math.Exp(beta.window(k, &b))
}

func binMasses(beta *vector) (mass [bins]float64) {
	for k := range mass {
		for _, node := range nodes {
			mass[k] += binWidth * node.weight * height(beta, binWidth*(float64(k)+node.at))
		}
	}
	return mass
}

package logspline

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
)

const (
	segments = 32
	terms    = segments + 3
	// hopeless is the fall in evidence at which lighter penalties go untried.
	hopeless = 6
)

// A spline is a log-density over the positions 0 to segments, which stand for
// the warped values from origin onward, step apart.
type spline struct {
	warp
	origin, step float64
	total        float64 // the weight of the sample
	mean, sd     float64 // of the positions
	sums         vector  // each basis function's weighted sum over the sample

	coefficients            vector
	logLikelihood, evidence float64

	heights [segments * len(nodes)]float64 // scratch
}

// basis returns the four cubic B-splines that are alive at the fraction f of a segment.
func basis(f float64) [4]float64 {
	const sixth = 1.0 / 6
	g := 1 - f
	return [4]float64{sixth * g * g * g, 2.0/3 - f*f*(1-f/2), 2.0/3 - g*g*(1-g/2), sixth * f * f * f}
}

// nodes is three-point Gauss-Legendre quadrature over a segment.
var nodes = [...]struct {
	at, weight float64
	basis      [4]float64
}{
	{0.1127016653792583, 5.0 / 18, basis(0.1127016653792583)},
	{0.5, 8.0 / 18, basis(0.5)},
	{0.8872983346207417, 5.0 / 18, basis(0.8872983346207417)},
}

var thirdDifference = [4]float64{-1, 3, -3, 1}

// fitSpline walks down a ladder of penalties, from one that allows only a
// Gaussian, and keeps the rung with the most evidence.
func fitSpline(data *sample, w warp) *spline {
	s := &spline{warp: w, total: data.total, evidence: math.Inf(-1)}
	jacobian := s.summarise(data)
	var beta vector
	start := max(s.sd, 1)
	for j := range beta {
		z := (float64(j-1) - s.mean) / start
		beta[j] = -z*z/2 - math.Log(start) - normal.LogRoot2Pi
	}
	// The information about the three unpenalised terms, which go uncharged.
	free := 3*math.Log(s.total*s.sd*s.sd) - math.Ln2
	for penalty := 100 * s.total; penalty > 0.01; penalty /= 4 {
		objective, logDet := s.maximise(&beta, penalty)
		evidence := jacobian + objective + s.total - (logDet-(terms-3)*math.Log(penalty)-free)/2
		if evidence < s.evidence-hopeless {
			break
		}
		if evidence > s.evidence {
			// Under a light penalty a spike can hide between the nodes, and finer ones expose it.
			if penalty < s.total/10 && !(floats.Sum(binMasses(&beta)) < 1.01) {
				break
			}
			s.coefficients, s.evidence, s.logLikelihood = beta, evidence, jacobian+s.sums.dot(&beta)
		}
	}
	return s
}

// summarise lays the knots and reduces the sample to the sums that the
// likelihood depends on. It returns the log-Jacobian from values to positions.
func (s *spline) summarise(data *sample) float64 {
	positions := make([]float64, len(data.x))
	jacobian := s.apply(positions, data.x, data.weights)
	low, high := floats.Min(positions), floats.Max(positions)
	margin := (high - low) * (0.06 + 1.5/math.Sqrt(float64(len(data.x))))
	s.origin, s.step = low-margin, (high-low+2*margin)/segments
	simd.ScaleShift(positions, positions, 1/s.step, -s.origin/s.step)

	var sum, squares float64
	for i, position := range positions {
		k, w := int(position), data.weights[i]
		b := basis(position - float64(k))
		s.sums.add(k, &b, w)
		sum, squares = sum+w*position, squares+w*position*position
	}
	s.mean = sum / s.total
	s.sd = math.Sqrt(max(squares/s.total-s.mean*s.mean, 0.1))
	return jacobian - s.total*math.Log(s.step)
}

// maximise moves beta to the penalised optimum by damped Newton steps, and
// returns the objective and the log-determinant of its curvature there.
func (s *spline) maximise(beta *vector, penalty float64) (objective, logDet float64) {
	var (
		gradient  vector
		curvature band
	)
	objective = s.expand(beta, penalty, &gradient, &curvature)
	for range 40 {
		logDet = curvature.factor()
		step := curvature.solve(gradient)
		if gain := step.dot(&gradient) / 2; !(gain > 0.04) {
			return objective + gain, logDet
		}
		from, before := *beta, objective
		for size := 1.0; size > 1e-6; size /= 2 {
			for j := range beta {
				beta[j] = from[j] + size*step[j]
			}
			objective = s.expand(beta, penalty, &gradient, &curvature)
			if objective >= before {
				break
			}
		}
	}
	return objective, logDet
}

// expand returns the penalised likelihood of a Poisson process, with its
// gradient and negative Hessian. That has the same optimum as the density's
// likelihood, integrates to one there, and keeps the Hessian banded.
func (s *spline) expand(beta *vector, penalty float64, gradient *vector, curvature *band) float64 {
	*gradient, *curvature = s.sums, band{}
	objective := s.sums.dot(beta)
	heights := s.heights[:]
	for k := range segments {
		for q := range nodes {
			heights[k*len(nodes)+q] = beta.window(k, &nodes[q].basis)
		}
	}
	simd.Clamp(heights, heights, -50, 50)
	simd.Exp(heights, heights)
	for k := range segments {
		for q := range nodes {
			b := &nodes[q].basis
			mass := s.total * nodes[q].weight * heights[k*len(nodes)+q]
			objective -= mass
			gradient.add(k, b, -mass)
			curvature.addOuter(k, b, mass)
		}
		difference := beta.window(k, &thirdDifference)
		objective -= penalty * difference * difference / 2
		gradient.add(k, &thirdDifference, -penalty*difference)
		curvature.addOuter(k, &thirdDifference, penalty)
	}
	return objective
}

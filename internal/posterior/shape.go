package posterior

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A shape is a normal distribution fitted to a swarm. The zero shape is the prior.
type shape struct {
	mean   []float64
	factor []float64 // the covariance's lower Cholesky factor, row by row
}

// widening makes the shape's tails cover the posterior's.
const widening = 1.5

// fit falls back on the prior where the particles are too few or too alike to give a covariance.
func (s *shape) fit(points, weights []float64) {
	dims := len(points) / len(weights)
	*s = shape{}
	if dims == 0 || 4*dims > len(weights) {
		return
	}
	mean, covariance := make([]float64, dims), make([]float64, dims*dims)
	for k, weight := range weights {
		floats.AddScaled(mean, weight, points[k*dims:][:dims])
	}
	for k, weight := range weights {
		point := points[k*dims:][:dims]
		for a := range dims {
			for b := range a + 1 {
				covariance[a*dims+b] += widening * weight * (point[a] - mean[a]) * (point[b] - mean[b])
			}
		}
	}
	if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: dims, Stride: dims, Data: covariance}); ok {
		*s = shape{mean, covariance}
	}
}

// whiten maps a draw from the shape to a standard normal one, in place.
func (s *shape) whiten(x []float64) {
	for a, mean := range s.mean {
		row := s.factor[a*len(x):]
		x[a] -= mean
		for b := range a {
			x[a] -= row[b] * x[b]
		}
		x[a] /= row[a]
	}
}

// colour inverts whiten.
func (s *shape) colour(x []float64) {
	for a := len(s.mean) - 1; a >= 0; a-- {
		sum := s.mean[a]
		for b, weight := range s.factor[a*len(x):][:a+1] {
			sum += weight * x[b]
		}
		x[a] = sum
	}
}

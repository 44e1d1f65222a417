package flows

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/flows/ad"
)

// A Base is the distribution of each coordinate of a flow's noise.
type Base interface {
	// LogDensity returns the log-density of each element of z.
	LogDensity(z *ad.Tensor) *ad.Tensor

	// Draw returns one random value.
	Draw(rng *rand.Rand) float64
}

// Normal is the standard normal distribution.
type Normal struct{}

// LogDensity implements Base.
func (Normal) LogDensity(z *ad.Tensor) *ad.Tensor {
	return z.Square().ScaleShift(-0.5, -0.5*math.Log(2*math.Pi))
}

// Draw implements Base.
func (Normal) Draw(rng *rand.Rand) float64 { return rng.NormFloat64() }

// Laplace is the distribution with density exp(-|z|)/2.
type Laplace struct{}

// LogDensity implements Base.
func (Laplace) LogDensity(z *ad.Tensor) *ad.Tensor { return z.Abs().ScaleShift(-1, -math.Ln2) }

// Draw implements Base.
func (Laplace) Draw(rng *rand.Rand) float64 { return rng.ExpFloat64() - rng.ExpFloat64() }

// Logistic is the distribution whose CDF is the sigmoid.
type Logistic struct{}

// LogDensity implements Base.
func (Logistic) LogDensity(z *ad.Tensor) *ad.Tensor { return z.Sub(z.Softplus().Scale(2)) }

// Draw implements Base.
func (Logistic) Draw(rng *rand.Rand) float64 { return math.Log(rng.ExpFloat64() / rng.ExpFloat64()) }

// StudentT is Student's distribution, for data with heavy tails.
type StudentT struct {
	// Freedom is the degrees of freedom: 4 unless it is positive.
	Freedom float64
}

func (s StudentT) distribution() distuv.StudentsT {
	if s.Freedom > 0 {
		return distuv.StudentsT{Sigma: 1, Nu: s.Freedom}
	}
	return distuv.StudentsT{Sigma: 1, Nu: 4}
}

// LogDensity implements Base.
func (s StudentT) LogDensity(z *ad.Tensor) *ad.Tensor {
	d := s.distribution()
	return z.Square().ScaleShift(1/d.Nu, 1).Log().ScaleShift(-(d.Nu+1)/2, d.LogProb(0))
}

// Draw implements Base.
func (s StudentT) Draw(rng *rand.Rand) float64 {
	d := s.distribution()
	d.Src = rng
	return d.Rand()
}

// Uniform is the uniform distribution on [0, 1]. The flow's last layer must map into that range.
type Uniform struct{}

// LogDensity implements Base.
func (Uniform) LogDensity(z *ad.Tensor) *ad.Tensor {
	t := z.Tape()
	return ad.Where(z.Shift(-0.5).Abs().Shift(-0.5), t.Full(1, 1, math.Inf(-1)), t.Full(1, 1, 0))
}

// Draw implements Base.
func (Uniform) Draw(rng *rand.Rand) float64 { return rng.Float64() }

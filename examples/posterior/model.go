package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/causalflow/causalflow/flows/ad"
)

// The measurements are normal, with an unknown mean μ and variance σ².
var measurements = []float64{2.1, 3.9, 2.7, 4.6}

// A belief is a normal-inverse-gamma distribution: σ² is inverse gamma, and μ is
// normal with the variance σ²/count. A prior of this form gives a posterior of it.
type belief struct{ mean, count, shape, rate float64 }

var prior = belief{mean: 0, count: 0.1, shape: 1, rate: 1}

func (b belief) after(data []float64) belief {
	n := float64(len(data))
	mean, variance := stat.PopMeanVariance(data, nil)
	count, surprise := b.count+n, mean-b.mean
	return belief{b.mean + surprise*n/count, count, b.shape + n/2, b.rate + n*(variance+surprise*surprise*b.count/count)/2}
}

// logConstant normalises the belief's density over μ and log σ.
func (b belief) logConstant() float64 {
	logGamma, _ := math.Lgamma(b.shape)
	return math.Log(2) + b.shape*math.Log(b.rate) - logGamma + math.Log(b.count/(2*math.Pi))/2
}

// logJoint is the prior times the likelihood, over μ and log σ. It is all that the flows are told.
func logJoint(x *ad.Tensor) *ad.Tensor {
	mu, logSigma, n := x.Row(0), x.Row(1), float64(len(measurements))
	squares := mu.Shift(-prior.mean).Square().ScaleShift(prior.count, 2*prior.rate)
	for _, y := range measurements {
		squares = squares.Add(mu.Shift(-y).Square())
	}
	powers := logSigma.ScaleShift(-(2*prior.shape + 1 + n), prior.logConstant()-n*math.Log(2*math.Pi)/2)
	return powers.Sub(squares.Mul(logSigma.Scale(-2).Exp()).Scale(0.5))
}

// The exact answers.
var (
	posterior   = prior.after(measurements)
	logEvidence = prior.logConstant() - posterior.logConstant() - float64(len(measurements))*math.Log(2*math.Pi)/2
)

// sample returns draws of μ and of log σ.
func (b belief) sample(n int, rng *rand.Rand) [][]float64 {
	mu, logSigma := make([]float64, n), make([]float64, n)
	for i := range n {
		sigma := 1 / math.Sqrt(distuv.Gamma{Alpha: b.shape, Beta: b.rate, Src: rng}.Rand())
		mu[i], logSigma[i] = b.mean+sigma/math.Sqrt(b.count)*rng.NormFloat64(), math.Log(sigma)
	}
	return [][]float64{mu, logSigma}
}

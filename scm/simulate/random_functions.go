package simulate

import (
	"math"
	"math/rand/v2"
)

// randomCurve returns the standardised values at x of a random function: a
// sigmoid one time in three, and otherwise a Gaussian process.
func randomCurve(rng *rand.Rand, x []float64) []float64 {
	if rng.IntN(3) > 0 {
		return randomSurface(rng, [][]float64{x})
	}
	slope, centre := math.Copysign(between(rng, 0.5, 2), rng.NormFloat64()), between(rng, -1.5, 1.5)
	y := make([]float64, len(x))
	for i, v := range x {
		u := slope * (v - centre)
		y[i] = u / (1 + math.Abs(u))
	}
	return standardise(y)
}

// randomSurface returns the standardised values of a Gaussian process over the
// inputs, drawn as a sum of random waves. Its length scale is 1 for one input
// and grows with their number, so that a thousand rows still show its shape.
func randomSurface(rng *rand.Rand, inputs [][]float64) []float64 {
	const waves = 30
	y, frequency := make([]float64, len(inputs[0])), make([]float64, len(inputs))
	for range waves {
		for j := range frequency {
			frequency[j] = rng.NormFloat64() / math.Sqrt(float64(len(inputs)))
		}
		height, phase := rng.NormFloat64(), 2*math.Pi*rng.Float64()
		for i := range y {
			angle := phase
			for j, x := range inputs {
				angle += frequency[j] * x[i]
			}
			y[i] += height * math.Cos(angle)
		}
	}
	return standardise(y)
}

// distort applies a random increasing map: an exponential, a sigmoid or a cubic.
func distort(rng *rand.Rand, y []float64) {
	a := between(rng, 0.5, 1)
	maps := []func(v float64) float64{
		func(v float64) float64 { return math.Exp(a * v) },
		func(v float64) float64 { return math.Tanh(a * v) },
		func(v float64) float64 { return v + a*v*v*v/2 },
	}
	h := maps[rng.IntN(len(maps))]
	for i, v := range y {
		y[i] = h(v)
	}
}

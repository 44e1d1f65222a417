package flowtest

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Curved draws rows from a banana-shaped density of two variables, the second a
// noisy square of the first. It also returns the mean of their true log-densities.
func Curved(rows int, seed uint64) (x [][]float64, meanLogDensity float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	first, noise := distuv.Normal{Sigma: 1, Src: rng}, distuv.Normal{Sigma: 0.5, Src: rng}
	x = make([][]float64, 2)
	for range rows {
		a, e := first.Rand(), noise.Rand()
		x[0], x[1] = append(x[0], a), append(x[1], a*a+e)
		meanLogDensity += (first.LogProb(a) + noise.LogProb(e)) / float64(rows)
	}
	return x, meanLogDensity
}

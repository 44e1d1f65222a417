package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
)

// A target is a known density in the plane. Nearly all of it lies within reach of the origin.
type target struct {
	name       string
	draw       func(rng *rand.Rand) (x, y float64)
	logDensity func(x, y float64) float64
}

const reach = 3.5

var targets = []target{
	{
		name: "banana",
		draw: func(rng *rand.Rand) (x, y float64) {
			x = rng.NormFloat64()
			return x, x*x*0.7 - 2 + 0.35*rng.NormFloat64()
		},
		logDensity: func(x, y float64) float64 {
			return normal.LogPDF(x) + normal.LogPDF((y-x*x*0.7+2)/0.35) - math.Log(0.35)
		},
	},
	blurred("moons", 64, 0.18, func(share float64) (x, y float64) {
		y, x = math.Sincos(2 * math.Pi * share)
		side := math.Copysign(1, y)
		return 1.8*x - 0.9*side, 1.8*y - 0.45*side
	}),
	blurred("clusters", 6, 0.35, func(share float64) (x, y float64) {
		y, x = math.Sincos(2 * math.Pi * share)
		return 2.2 * x, 2.2 * y
	}),
}

// blurred is an even mixture of round normals, whose centres are spaced along a curve.
func blurred(name string, count int, spread float64, curve func(share float64) (x, y float64)) target {
	centre := func(k int) (x, y float64) { return curve((float64(k) + 0.5) / float64(count)) }
	return target{
		name: name,
		draw: func(rng *rand.Rand) (x, y float64) {
			x, y = centre(rng.IntN(count))
			return x + spread*rng.NormFloat64(), y + spread*rng.NormFloat64()
		},
		logDensity: func(x, y float64) float64 {
			terms := make([]float64, count)
			for k := range terms {
				a, b := centre(k)
				terms[k] = normal.LogPDF((x-a)/spread) + normal.LogPDF((y-b)/spread)
			}
			return floats.LogSumExp(terms) - math.Log(float64(count)*spread*spread)
		},
	}
}

func (t target) sample(rows int, rng *rand.Rand) [][]float64 {
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range rows {
		x[i], y[i] = t.draw(rng)
	}
	return [][]float64{x, y}
}

func (t target) score(points [][]float64) []float64 {
	scores := make([]float64, len(points[0]))
	for i := range scores {
		scores[i] = t.logDensity(points[0][i], points[1][i])
	}
	return scores
}

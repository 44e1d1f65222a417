package mechanism

import (
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/normal"
)

// A Func is an equation written in Go. It must not decrease as the standard
// normal noise grows; where it is flat, its value is a point mass, so steps
// make a discrete variable. It may be called from several goroutines at once.
type Func func(parents []float64, noise float64) float64

// Noises is one.
func (Func) Noises() int { return 1 }

// Redraw returns f, about which nothing is uncertain.
func (f Func) Redraw(*rand.Rand) Mechanism { return f }

func (Func) String() string { return "written in Go" }

// Given implements [Mechanism].
func (f Func) Given(parents [][]float64, _ int) Conditional { return funcRows{f, parents} }

type funcRows struct {
	f       Func
	parents [][]float64
}

const (
	farthestNoise = 40   // the normal density underflows beyond it
	narrowestMass = 1e-7 // a narrower flat stretch is only rounding
	meanNodes     = 512
)

// each calls visit with every row's equation in the noise alone.
func (c funcRows) each(rows int, visit func(i int, f func(noise float64) float64)) {
	row := make([]float64, len(c.parents))
	f := func(noise float64) float64 { return c.f(row, noise) }
	for i := range rows {
		for j := range row {
			row[j] = c.parents[j][i]
		}
		visit(i, f)
	}
}

func (c funcRows) Generate(x []float64, noise [][]float64) {
	c.each(len(x), func(i int, f func(float64) float64) { x[i] = f(noise[0][i]) })
}

func (c funcRows) Abduct(noise [][]float64, x []float64) {
	c.each(len(x), func(i int, f func(float64) float64) {
		low, high := preimage(f, x[i])
		noise[0][i] = normal.Confine(noise[0][i], low, high)
	})
}

func (c funcRows) LogDensity(out, x []float64) {
	const step = 1e-5
	c.each(len(x), func(i int, f func(float64) float64) {
		low, high := preimage(f, x[i])
		rise := f(low+step) - f(low-step)
		switch {
		case high-low > narrowestMass:
			out[i] = math.Log(normal.Mass(low, high))
		case math.Abs(f(low)-x[i]) >= rise/4: // f jumps over x, or never reaches it
			out[i] = math.Inf(-1)
		default:
			out[i] = normal.LogPDF(low) - math.Log(rise/(2*step))
		}
	})
}

// Mean integrates on an even grid, which unlike a Gaussian rule copes with steps.
func (c funcRows) Mean(out []float64) {
	const reach, width = 7.0, 14.0 / meanNodes
	var weights [meanNodes]float64
	for k := range weights {
		weights[k] = width * math.Exp(normal.LogPDF((float64(k)+0.5)*width-reach))
	}
	c.each(len(out), func(i int, f func(float64) float64) {
		out[i] = 0
		for k, weight := range weights {
			out[i] += weight * f((float64(k)+0.5)*width-reach)
		}
	})
}

// preimage returns the range of noise that f maps to x.
func preimage(f func(float64) float64, x float64) (low, high float64) {
	_, low = bisect(func(z float64) bool { return f(z) >= x })
	if f(low+narrowestMass) > x {
		return low, low
	}
	high, _ = bisect(func(z float64) bool { return f(z) > x })
	return low, max(low, high)
}

// bisect brackets the noise at which holds turns true.
func bisect(holds func(z float64) bool) (below, above float64) {
	below, above = -farthestNoise, farthestNoise
	for range 56 {
		if middle := (below + above) / 2; holds(middle) {
			above = middle
		} else {
			below = middle
		}
	}
	return below, above
}

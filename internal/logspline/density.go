// Package logspline learns the density of one variable.
//
// The log-density is a cubic spline whose third differences are penalised, so
// it shrinks toward a Gaussian, on the raw scale or on an asinh scale. The fit
// is then frozen into a monotone rational-quadratic map to standard normal
// noise, with linear tails. That map defines the density, so the two agree exactly.
package logspline

import (
	"math"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/simd"
)

// tile is how many values pass through the vector kernels at a time.
const tile = 256

// A Density is a distribution on the whole line, held as an increasing map to
// standard normal noise. It never changes once made. In its batch methods the
// output may be the same slice as the input.
type Density struct {
	// The map passes through (x[k], z[k]) with slope[k]. A Gaussian has one knot.
	x, z, slope []float64
}

// Normal returns the Gaussian density with the given mean and standard deviation.
func Normal(mean, sd float64) *Density {
	return &Density{x: []float64{mean}, z: []float64{0}, slope: []float64{1 / sd}}
}

// Gaussian reports whether the density is exactly Gaussian.
func (d *Density) Gaussian() bool { return len(d.x) == 1 }

// ToNormal sets z to the standard normal noise behind each x.
func (d *Density) ToNormal(z, x []float64) {
	for i, v := range x {
		k, inside := locate(d.x, v)
		if !inside {
			z[i] = d.z[k] + d.slope[k]*(v-d.x[k])
			continue
		}
		b := d.bin(k)
		t := (v - d.x[k]) / b.width
		z[i] = d.z[k] + b.height*b.numerator(t)/b.denominator(t)
	}
}

// FromNormal sets x to the value that each noise produces. It inverts ToNormal.
func (d *Density) FromNormal(x, z []float64) {
	for i, v := range z {
		k, inside := locate(d.z, v)
		if !inside {
			x[i] = d.x[k] + (v-d.z[k])/d.slope[k]
			continue
		}
		b := d.bin(k)
		x[i] = d.x[k] + b.width*b.solve((v-d.z[k])/b.height)
	}
}

// LogDensity sets out to the log-density at each x.
func (d *Density) LogDensity(out, x []float64) {
	slopes := make([]float64, min(tile, len(x)))
	for from := 0; from < len(x); from += tile {
		part := out[from:min(from+tile, len(x))]
		for i := range part {
			var z float64
			z, slopes[i], _ = d.at(x[from+i])
			part[i] = normal.LogPDF(z)
		}
		simd.Log(slopes[:len(part)], slopes)
		simd.Add(part, part, slopes)
	}
}

// Score sets out to the derivative of the log-density at each x, which for the
// standard normal is -x.
func (d *Density) Score(out, x []float64) {
	for i, v := range x {
		z, slope, bend := d.at(v)
		out[i] = bend - z*slope
	}
}

// at returns the map's value, its slope and the derivative of its log-slope.
func (d *Density) at(x float64) (z, slope, bend float64) {
	k, inside := locate(d.x, x)
	if !inside {
		return d.z[k] + d.slope[k]*(x-d.x[k]), d.slope[k], 0
	}
	b := d.bin(k)
	t := (x - d.x[k]) / b.width
	u, over := 1-t, 1/b.denominator(t)
	rise := b.right*t*t + 2*t*u + b.left*u*u
	dRise := 2 * (b.right*t + u - t - b.left*u)
	dDenominator := (b.left + b.right - 2) * (u - t)
	return d.z[k] + b.height*b.numerator(t)*over,
		b.height / b.width * rise * over * over,
		(dRise/rise - 2*dDenominator*over) / b.width
}

// locate returns the last knot at or below v, or the first knot if there is
// none, and whether v lies between that knot and the next.
func locate(knots []float64, v float64) (k int, inside bool) {
	for n := len(knots); n > 1; n -= n / 2 {
		// A mask instead of a branch, which random values would mispredict.
		var mask int
		if knots[k+n/2] <= v {
			mask = -1
		}
		k += n / 2 & mask
	}
	return k, v >= knots[0] && k < len(knots)-1
}

// A bin is one rational-quadratic piece, scaled to map [0, 1] onto itself with
// the slopes left and right at its ends.
type bin struct{ width, height, left, right float64 }

func (d *Density) bin(k int) bin {
	width, height := d.x[k+1]-d.x[k], d.z[k+1]-d.z[k]
	run := width / height
	return bin{width, height, d.slope[k] * run, d.slope[k+1] * run}
}

func (b bin) numerator(t float64) float64   { return t * (t + b.left*(1-t)) }
func (b bin) denominator(t float64) float64 { return 1 + (b.left+b.right-2)*t*(1-t) }

// solve returns the t at which the piece equals y. It solves for the odds of t,
// by whichever form of the quadratic's root has no cancellation.
func (b bin) solve(y float64) float64 {
	half := (b.left*(1-y) - b.right*y) / 2
	root := math.Sqrt(half*half+y*(1-y)) + math.Abs(half)
	if half >= 0 {
		return y / (y + root)
	}
	return root / (root + 1 - y)
}

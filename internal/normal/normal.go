// Package normal is the standard normal distribution, accurate in both tails.
package normal

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
)

// LogRoot2Pi is log √(2π).
const LogRoot2Pi = 0.918938533204672741780329736406

// LogPDF is the log-density at z.
func LogPDF(z float64) float64 { return -z*z/2 - LogRoot2Pi }

// CDF is the probability of a value below z.
func CDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// Quantile inverts CDF. It stays finite at 0 and 1, and passes NaN through.
func Quantile(p float64) float64 {
	return mathext.NormalQuantile(min(max(p, 1e-300), 1-0x1p-53))
}

// Mass is the probability of a value between low and high.
func Mass(low, high float64) float64 {
	if low > 0 { // CDF has no digits left near 1, so mirror the upper tail.
		low, high = -high, -low
	}
	return CDF(high) - CDF(low)
}

// Confine maps a standard normal z to the same quantile of the normal
// restricted to the range from low to high.
func Confine(z, low, high float64) float64 {
	if low > 0 {
		return -Confine(-z, -high, -low)
	}
	below := CDF(low)
	return min(max(Quantile(below+CDF(z)*(CDF(high)-below)), low), high)
}

// Draw returns n independent values.
func Draw(n int, rng *rand.Rand) []float64 {
	z := make([]float64, n)
	for i := range z {
		z[i] = rng.NormFloat64()
	}
	return z
}

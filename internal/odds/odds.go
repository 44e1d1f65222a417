// Package odds works with probabilities as log-odds, log(p/(1-p)), which keep
// their precision in both tails and suit the vector kernels.
package odds

import "github.com/causalflow/causalflow/internal/simd"

// Beyond is how far past a range's one limit its open end is put. The
// probability that lies further out is less than e⁻¹⁰⁰ of the range's.
const Beyond = 100

// Below returns the open lower end of a range whose upper limit is high.
func Below(high float64) float64 { return min(high, 0) - Beyond }

// Above returns the open upper end of a range whose lower limit is low.
func Above(low float64) float64 { return max(low, 0) + Beyond }

// Complement sets out to 1-e⁻ˣ for x ≥ 0, accurately even for the smallest.
// out may be x, and the scratch is as long.
func Complement(out, x, scratch []float64) {
	simd.ScaleShift(out, x, 0.5, 0)
	simd.Tanh(out, out)
	simd.ScaleShift(scratch, out, 0.5, 0.5)
	simd.Div(out, out, scratch)
	simd.Clamp(out, out, 1e-300, 1)
}

// logShare sets out to the logarithm of 1-exp(low-high), and returns scratch space.
func logShare(out, low, high []float64) []float64 {
	scratch := make([]float64, len(out))
	simd.Sub(out, high, low)
	Complement(out, out, scratch)
	simd.Log(out, out)
	return scratch
}

// LogMass sets out to the log-probability of each range from low to high.
func LogMass(out, low, high []float64) {
	scratch := logShare(out, low, high)
	simd.Softplus(scratch, low)
	simd.Sub(out, out, scratch)
	simd.ScaleShift(scratch, high, -1, 0)
	simd.Softplus(scratch, scratch)
	simd.Sub(out, out, scratch)
}

// Confine moves each v to the same quantile of the range from low to high. It
// keeps clear of the limits, so that rounding cannot carry a value across one.
func Confine(v, low, high []float64) {
	scratch := make([]float64, len(v))
	simd.Softplus(scratch, low)
	simd.Add(v, v, scratch)
	simd.Softplus(scratch, high)
	simd.Sub(v, v, scratch)
	simd.Sub(scratch, high, low)
	simd.Add(scratch, scratch, v)
	simd.Softplus(scratch, scratch)
	simd.Softplus(v, v)
	for i := range v {
		width := high[i] - low[i]
		margin := min(1e-8*(1+min(low[i]*low[i], high[i]*high[i])), width/4)
		v[i] = low[i] + min(max(scratch[i]-v[i], margin), width-margin)
	}
}

// Truncate sets out to the log-odds of each v within the part above its floor.
func Truncate(out, v, floor []float64) {
	scratch := logShare(out, floor, v)
	simd.Softplus(scratch, floor)
	simd.Sub(out, out, scratch)
	simd.Add(out, out, v)
}

// Restore inverts [Truncate] in place.
func Restore(v, floor []float64) {
	scratch := make([]float64, len(v))
	simd.ScaleShift(scratch, floor, -1, 0)
	simd.Softplus(scratch, scratch)
	simd.Add(v, v, scratch)
	simd.Softplus(v, v)
	simd.Add(v, v, floor)
}

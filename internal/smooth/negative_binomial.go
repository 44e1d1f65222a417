package smooth

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A NegativeBinomial is a [Whole] with mean μ = exp(LogMean(x)) and variance
// μ + Dispersion·μ². It is saved with encoding/json, and must pass
// [NegativeBinomial.Validate] after loading.
type NegativeBinomial struct {
	LogMean    *Predictor `json:"log_mean"`
	Dispersion float64    `json:"dispersion"`
	// Doubt is the standard error of the dispersion.
	Doubt float64 `json:"doubt"`
	// Truncated conditions on a count of one or more, and takes one away.
	Truncated bool `json:"truncated,omitempty"`
}

// Within these limits the gamma function's rounding is far smaller than any step.
const (
	leastDispersion, mostDispersion = 1e-6, 100
	leastMean, largestMean          = 1e-12, 1e7
)

// Validate checks a loaded model as [Predictor.Validate] does.
func (m *NegativeBinomial) Validate(levels []int) error {
	if m.Dispersion < leastDispersion || m.Dispersion > mostDispersion || m.Doubt < 0 || m.Doubt > 10*mostDispersion {
		return errors.New("a dispersion is out of range")
	}
	return m.LogMean.Validate(levels)
}

// String describes the model in a few words.
func (m *NegativeBinomial) String() string {
	name := "negative binomial"
	if m.Dispersion < 2*m.Doubt && m.Dispersion < 0.1 {
		name = "Poisson"
	}
	if m.LogMean.Constant() {
		return name + " distribution"
	}
	return m.LogMean.String() + " " + name + " on the log scale"
}

// Redraw implements [Whole].
func (m *NegativeBinomial) Redraw(rng *rand.Rand) Whole {
	drawn, base := *m, m.Dispersion+m.Doubt+leastDispersion
	drawn.LogMean = m.LogMean.Redraw(rng)
	drawn.Dispersion += base * math.Expm1(m.Doubt/base*rng.NormFloat64())
	drawn.Dispersion = min(max(drawn.Dispersion, leastDispersion), mostDispersion)
	return &drawn
}

// Given evaluates the mean at the rows of the columns.
func (m *NegativeBinomial) Given(columns [][]float64, rows int) Steps {
	b := countSteps{size: 1 / m.Dispersion, logZero: make([]float64, rows)}
	b.mean = evalFinite(make([]float64, rows), m.LogMean, columns, math.Log(leastMean), math.Log(largestMean))
	logOfZero(b.logZero, b.mean, m.Dispersion)
	simd.Exp(b.mean, b.mean)
	b.zero = make([]float64, rows)
	simd.Exp(b.zero, b.logZero)
	if m.Truncated {
		b.nonZero, b.floor = make([]float64, rows), make([]float64, rows)
		simd.ScaleShift(b.nonZero, b.logZero, -1, 0)
		odds.Complement(b.nonZero, b.nonZero, b.floor)
		simd.Log(b.floor, b.nonZero)
		simd.Sub(b.floor, b.logZero, b.floor)
	}
	return b
}

// logOfZero sets out to the log-probability of a zero.
func logOfZero(out, logMean []float64, dispersion float64) {
	simd.ScaleShift(out, logMean, 1, math.Log(dispersion))
	simd.Softplus(out, out)
	simd.ScaleShift(out, out, -1/dispersion, 0)
}

type countSteps struct {
	size                float64 // one over the dispersion
	mean, zero, logZero []float64
	// If truncated, nonZero is the probability that is kept, and floor the log-odds of the rest.
	nonZero, floor []float64
}

const (
	// Probabilities are added up from zero for at most longestSum numbers, while
	// neither tail is thinner than thinnest, below which a sum has too few digits.
	longestSum = 400
	thinnest   = 1e-5
)

func (b countSteps) Mean(out, _ []float64) {
	copy(out, b.mean)
	if b.floor != nil {
		simd.Div(out, out, b.nonZero)
		simd.ScaleShift(out, out, 1, -1)
	}
}

func (b countSteps) Bounds(low, high, y []float64) {
	for i, k := range y {
		switch {
		case i > 0 && k == y[i-1] && b.mean[i] == b.mean[i-1]:
			low[i], high[i] = low[i-1], high[i-1]
		case b.floor != nil:
			low[i], high[i] = b.bounds(i, k+1)
		default:
			low[i], high[i] = b.bounds(i, k)
		}
	}
	if b.floor == nil {
		return
	}
	whole := make([]float64, len(y))
	for _, limit := range [][]float64{low, high} {
		copy(whole, limit)
		odds.Truncate(limit, whole, b.floor)
	}
	for i, k := range y {
		if k <= 0 {
			low[i] = odds.Below(high[i])
		}
	}
}

// bounds returns the log-odds of a count below k, and of one up to k, in row i.
func (b countSteps) bounds(i int, k float64) (low, high float64) {
	if k <= longestSum && b.zero[i] > 1e-200 {
		ratio, mass, below := b.mean[i]/(b.mean[i]+b.size), b.zero[i], 0.0
		for n := 0.0; n < k; n++ {
			below += mass
			mass *= ratio * (n + b.size) / (n + 1)
		}
		if upTo := below + mass; upTo < 1-thinnest {
			high = math.Log(upTo / (1 - upTo))
			if k <= 0 {
				return odds.Below(high), high
			}
			return math.Log(below / (1 - below)), high
		}
	}
	high = b.logOdds(i, max(k, 0))
	if k <= 0 {
		return odds.Below(high), high
	}
	return b.logOdds(i, k-1), high
}

// logOdds finds the smaller tail at k as an incomplete beta function.
func (b countSteps) logOdds(i int, k float64) float64 {
	r, q := b.size, b.mean[i]/(b.mean[i]+b.size)
	front := logGamma(k+r+1) - logGamma(r) - logGamma(k+1) + b.logZero[i] + (k+1)*math.Log(q)
	if q < (k+2)/(k+r+3) {
		above := front + math.Log(betaFraction(k+1, r, q)/(k+1))
		return math.Log(-math.Expm1(above)) - above
	}
	upTo := front + math.Log(betaFraction(r, k+1, r/(b.mean[i]+r))/r)
	return upTo - math.Log(-math.Expm1(upTo))
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// betaFraction is the continued fraction of the incomplete beta function, by
// Lentz's method. Unlike the function itself, it cannot underflow.
func betaFraction(a, b, x float64) float64 {
	c, d := 1.0, 1/(1-(a+b)*x/(a+1))
	value := d
	for m := 1.0; m < 1e4; m++ {
		even := m * (b - m) * x / ((a + 2*m - 1) * (a + 2*m))
		c, d = 1+even/c, 1/(1+even*d)
		value *= c * d
		odd := -(a + m) * (a + b + m) * x / ((a + 2*m) * (a + 2*m + 1))
		c, d = 1+odd/c, 1/(1+odd*d)
		value *= c * d
		if !(math.Abs(c*d-1) > 1e-13) {
			break
		}
	}
	return value
}

func (b countSteps) FromNormal(y, z []float64) {
	v := make([]float64, len(z))
	odds.FromNormal(v, nil, z)
	if b.floor != nil {
		odds.Restore(v, b.floor)
	}
	simd.Sigmoid(y, v)
	for i, p := range y {
		k, found := b.sumTo(i, p)
		if !found {
			k = b.search(i, v[i])
		}
		y[i] = k
		if b.floor != nil {
			y[i] = max(k-1, 0)
		}
	}
}

// sumTo returns the count at probability p, if adding up from zero finds it.
func (b countSteps) sumTo(i int, p float64) (k float64, found bool) {
	if !(p < 1-thinnest && p > 1e-200 && b.zero[i] > 1e-200) || b.mean[i] > longestSum {
		return 0, false
	}
	ratio, mass := b.mean[i]/(b.mean[i]+b.size), b.zero[i]
	for upTo := mass; upTo < p; upTo += mass {
		mass *= ratio * (k + b.size) / (k + 1)
		k++
		if k > 2*longestSum {
			return 0, false
		}
	}
	return k, true
}

// search returns the count at the log-odds v by Newton's method, within a bracket.
func (b countSteps) search(i int, v float64) float64 {
	least, most, k := 0.0, largestWhole, math.Floor(b.mean[i])
	for attempt := 0; least < most; attempt++ {
		low, high := b.bounds(i, k)
		switch {
		case v > high:
			least = k + 1
		case v <= low && k > 0:
			most = k - 1
		default:
			return k
		}
		k += math.Ceil((v - high) / (high - low))
		if !(least <= k && k <= most) || attempt > 8 {
			k = min(max(math.Floor(math.Sqrt(least+1)*math.Sqrt(most+1)-1), least), most, 16*least+16)
		}
	}
	return least
}

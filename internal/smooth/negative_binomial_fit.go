package smooth

import (
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A countFit is the contender for a [NegativeBinomial].
type countFit struct {
	guarded
	truncated         bool
	dispersion, doubt float64

	counts []float64 // before one was taken away
	tally  sample    // of the counts
	// arrangements is the part of the log-likelihood that the mean does not touch.
	arrangements float64
	// against is the weight of the guard, which adds to the counts that are least.
	against float64
}

func newCountFit(s sample, truncated bool, opts Options) *countFit {
	terms := termsFor((1-s.share(0))*s.total, opts)
	terms.Logs = opts.Curves
	f := &countFit{guarded: newGuarded(s, NewRegression(s.inputs, len(s.y), terms)), truncated: truncated, dispersion: 0.3}
	f.count()
	f.location.Shift(math.Log((simd.Dot(s.y, s.weights) + 0.5) / s.total))
	return f
}

// Refit implements [Whole].
func (m *NegativeBinomial) Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Whole, float64, error) {
	location, s := m.LogMean.refitTo(y, columns, weights)
	f := &countFit{guarded: newGuarded(s, location), truncated: m.Truncated, dispersion: m.Dispersion}
	f.count()
	return finish(ctx, f, s)
}

func (f *countFit) count() {
	f.counts = slices.Clone(f.y)
	if f.truncated {
		simd.ScaleShift(f.counts, f.counts, 1, 1)
	}
	f.tally, f.against = newSample(f.counts, nil, f.weights).tallied(), f.guarded.against(f.share(0))
	f.disperse(f.dispersion)
}

func (f *countFit) disperse(dispersion float64) {
	f.dispersion, f.arrangements = min(max(dispersion, leastDispersion), mostDispersion), 0
	size := 1 / f.dispersion
	for d, k := range f.tally.y {
		f.arrangements += f.tally.weights[d] * (logGamma(k+size) - logGamma(size) - logGamma(k+1) - k*math.Log(size))
	}
}

func (f *countFit) move(s sample) {
	f.guarded.move(s)
	f.count()
}

func (f *countFit) likelihood(eta, score, curvature []float64) float64 {
	buffer, release := borrow(5, tileRows)
	defer release()
	value, imagined := f.arrangements, 0.0
	for from := 0; from < len(eta); from += tileRows {
		to := min(from+tileRows, len(eta))
		m := view(buffer, 0, 5, to-from)
		logMean, mean, logZero, kept, scratch := m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4)
		simd.Clamp(logMean, eta[from:to], math.Log(leastMean), 3*math.Log(largestMean))
		simd.Exp(mean, logMean)
		logOfZero(logZero, logMean, f.dispersion)
		simd.Fill(kept, 1)
		if f.truncated {
			simd.ScaleShift(kept, logZero, -1, 0)
			odds.Complement(kept, kept, scratch)
			simd.Log(scratch, kept)
			value -= simd.Dot(scratch, f.weights[from:to])
		}
		for n, mu := range mean {
			i, over, expected := from+n, 1/(1+f.dispersion*mu), mu/kept[n]
			k, weight, logRatio := f.counts[i], f.weights[i], logMean[n]+f.dispersion*logZero[n]
			value += weight * (k*logRatio + logZero[n])
			score[i] = weight * (k - expected) * over
			curvature[i] = weight * expected * over * max(1-(expected-mu)*over, 1e-9)
			if f.y[i] == 0 {
				imagined += f.guard[i] * f.against * logRatio
				score[i] += f.guard[i] * f.against * over
			}
		}
	}
	f.imagined = imagined
	return value + imagined
}

func (f *countFit) sweep() float64 {
	f.step(f.likelihood)
	// The last factor is about what the dispersion pays, under a prior as wide as itself.
	return f.fitDispersion() + f.location.Occam() + math.Log(min(f.doubt/(f.dispersion+0.3), 1))
}

// fitDispersion takes Newton steps by finite differences, and returns the log-likelihood.
// They are in the logarithm of the dispersion plus its standard error near zero.
func (f *countFit) fitDispersion() float64 {
	const h = 0.01
	r := f.location
	simd.Clamp(r.score, r.eta, -20, 20)
	simd.Exp(r.score, r.score)
	simd.Mul(r.score, r.score, r.score)
	pad := min(math.Sqrt(2/simd.Dot(r.score, f.weights)), 1)
	at := func(base, change float64) float64 {
		f.disperse(base*math.Exp(change) - pad)
		return f.likelihood(r.eta, r.score, r.curvature) - f.imagined
	}
	base := min(f.dispersion, 0.9*mostDispersion) + pad
	far, near, here := at(base, 2*h), at(base, h), at(base, 0)
	slope, bend := (4*near-3*here-far)/(2*h), max((2*near-here-far)/(h*h), 1)
	f.doubt = base / math.Sqrt(bend)
	for change := min(max(slope/bend, -2), 2); math.Abs(change) > h/10; change /= 2 {
		if value := at(base, change); value >= here {
			return value
		}
	}
	return at(base, 0)
}

func (f *countFit) revise() (bool, float64) { return f.reviseLocation(f.likelihood) }

func (f *countFit) freeze() Whole {
	return &NegativeBinomial{LogMean: f.location.Predictor(), Dispersion: f.dispersion, Doubt: f.doubt, Truncated: f.truncated}
}

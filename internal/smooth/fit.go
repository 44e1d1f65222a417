package smooth

import (
	"context"
	"math"
	"slices"

	"github.com/causalflow/causalflow/internal/simd"
)

// A Noise is a way to treat the density of the residuals.
type Noise int

// The ways to treat the noise, from the quickest to the most accurate.
const (
	Gaussian Noise = iota
	Robust         // fit under Student's t, and then learn the density once
	Learned        // go on to fit under the learned density itself
)

// Options say what [Fit] may use if the evidence supports it. The zero value
// gives a linear equation with constant normal noise.
type Options struct {
	Curves, Interactions bool // as in [Terms]
	Scale                bool // let the noise's size vary with the inputs
	Warp                 bool // learn a warp of the response
	Noise                Noise
	// Links are the candidates for the response's link. None means the identity.
	Links []Link
	// Weights count rows. Nil gives each a weight of one.
	Weights []float64
}

// An Estimate is a fitted model with the support that the data give it.
type Estimate struct {
	Model *Model
	// Evidence is the log marginal likelihood in the response's own units. It can
	// be compared between any fits of one response, with or without inputs.
	Evidence float64
	// Residuals are the values of e in the rows that were fitted.
	Residuals []float64
}

// Fit learns the distribution of y given the inputs, which may be none.
func Fit(ctx context.Context, y []float64, inputs []*Input, opts Options) (Estimate, error) {
	s := newSample(y, inputs, opts.Weights)
	links := opts.Links
	if len(links) == 0 {
		links = []Link{{}}
	}
	best := Estimate{Evidence: math.Inf(-1)}
	try := func(link Link, warp bool) error {
		f, err := newFitter(s, link, opts)
		if err != nil {
			return err
		}
		if warp {
			f.learnWarp()
		}
		if err := f.run(ctx, opts.Noise); err != nil {
			return err
		}
		estimate := f.estimate(opts.Noise)
		debug(estimate)
		if best.Model == nil || estimate.Evidence > best.Evidence {
			best = estimate
		}
		return nil
	}
	for _, link := range links {
		if err := try(link, false); err != nil {
			return Estimate{}, err
		}
	}
	if opts.Warp && len(inputs) > 0 {
		if err := try(best.Model.Link, true); err != nil {
			return Estimate{}, err
		}
	}
	return best, nil
}

func newSample(y []float64, inputs []*Input, weights []float64) sample {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(y))
	}
	return sample{y, weights, inputs, simd.Sum(weights)}
}

// run goes through the kinds of noise in order. A robust fit would take a curve
// that is still missing for outliers, so the Gaussian one comes first.
func (f *fitter) run(ctx context.Context, noise Noise) error {
	f.scaleWaits = noise != Gaussian
	if len(f.inputs) == 0 {
		return f.settle(ctx, settled, 2)
	}
	for stage := Gaussian; stage <= min(noise, Robust); stage++ {
		if err := f.search(ctx, stage); err != nil {
			return err
		}
	}
	if noise == Learned {
		if f.loss = learnedLoss(f.density().Density, f.total); f.loss == nil {
			f.noise = Gaussian
		} else if err := f.search(ctx, Learned); err != nil {
			return err
		}
	}
	return f.settle(ctx, settled, int(tune("final", 8)))
}

// Refit fits m's coefficients and noise to other rows. It keeps the terms, their
// priors and the response's map, so it is much faster than [Fit].
func (m *Model) Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Estimate, error) {
	f := &fitter{response: m.Response, location: m.Location.Refit(columns, len(y)), scale: m.LogScale.Refit(columns, len(y))}
	f.bind(newSample(y, f.location.inputs, weights))
	if f.loss = learnedLoss(m.Noise, f.total); f.loss != nil && len(columns) > 0 {
		f.noise = Learned
	}
	if !m.LogScale.Constant() {
		f.location.Step(f.ofLocation)
		f.measureLeverage()
	}
	if err := f.settle(ctx, 0.5, 4); err != nil {
		return Estimate{}, err
	}
	if m.Noise.Gaussian() {
		return f.estimate(Gaussian), nil
	}
	return f.estimate(Learned), nil
}

package smooth

import (
	"context"
	"errors"
	"math"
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
	Index                bool // try curves of a sum of terms
	Warp                 bool // learn a warp of the response
	Noise                Noise
	// Impartial smooths curves no more than the evidence asks. That predicts a
	// little worse, but is fair when the evidence is set against a density's.
	Impartial bool
	// Doubts lets [Model.Redraw] vary the terms and the form that were nearly chosen, too.
	Doubts bool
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
	all := newSample(y, inputs, opts.Weights)
	winner, second, err := race(ctx, all.thinned(raceRows), opts)
	if err != nil {
		return Estimate{}, err
	}
	chance := 0.0
	if opts.Doubts && second != nil && len(winner.y) == len(y) {
		chance = 1 / (1 + math.Exp(winner.standing-second.standing))
	}
	estimate, err := winner.complete(ctx, all)
	if err != nil || !(chance > leastChance) {
		return estimate, err
	}
	other, err := second.complete(ctx, all)
	estimate.Model.Rival = rivalOf(other, chance, err)
	return estimate, ctx.Err()
}

// complete takes a runner from the race to its final fit on all rows.
func (r *runner) complete(ctx context.Context, all sample) (Estimate, error) {
	if len(r.y) < len(all.y) {
		if err := r.extend(ctx, all); err != nil {
			return Estimate{}, err
		}
	}
	sweeps := 6
	if len(all.y) > 2*revisalRows {
		sweeps = 2 // Newton's method starts close
	}
	if err := r.settle(ctx, settled, sweeps); err != nil {
		return Estimate{}, err
	}
	if r.opts.Doubts && len(all.y) <= revisalRows {
		r.location.doubts = r.location.nearMisses(r.ofLocation)
	}
	return r.finish(r.opts.Noise)
}

// Refit fits m's coefficients and noise to other rows. It keeps the terms, their
// priors and the response's map, so it is much faster than [Fit].
func (m *Model) Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Estimate, error) {
	estimate, err := m.refit(ctx, y, columns, weights)
	if err != nil || m.Rival == nil {
		return estimate, err
	}
	other, err := m.Rival.Model.refit(ctx, y, columns, weights)
	estimate.Model.Rival = rivalOf(other, m.Rival.Chance, err)
	return estimate, ctx.Err()
}

func (m *Model) refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Estimate, error) {
	f := &fitter{response: m.Response, location: m.Location.Refit(columns, len(y))}
	f.bind(newSample(y, f.location.inputs[:len(columns)], weights))
	f.scale = m.LogScale.Refit(columns, len(y))
	f.loss = learnedLoss(m.Noise, f.total)
	if f.loss != nil && len(columns) > 0 {
		f.noise = Learned
	}
	if !m.LogScale.Constant() {
		f.location.Step(f.ofLocation)
		f.measureLeverage()
		f.joinScale()
	}
	if err := f.settle(ctx, 0.5, 4); err != nil {
		return Estimate{}, err
	}
	if m.Noise.Gaussian() {
		return f.finish(Gaussian)
	}
	return f.finish(Learned)
}

func (f *fitter) finish(noise Noise) (Estimate, error) {
	estimate := f.estimate(noise)
	if math.IsNaN(estimate.Evidence) {
		return Estimate{}, errors.New("the fit broke down; look for extreme values in the data, or choose the linear mechanism")
	}
	return estimate, nil
}

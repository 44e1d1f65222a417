package causal

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/scm"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// leastSquaresEdge is how many times smaller its held-out error must be for least squares to take over.
const leastSquaresEdge = 1.01

// regressMean is regress for a child whose mean is what counts, and returns the
// held-out errors too. A whole distribution is the sharper fit when it is right,
// but one misjudged tail can ruin its mean, so least squares stands by.
func (s *study) regressMean(ctx context.Context, purpose string, child mechanism.Column, parents []mechanism.Column) (*regression, []float64, error) {
	r, err := s.regress(ctx, purpose, child, parents)
	if err != nil {
		return nil, nil, err
	}
	errors, err := s.heldOut(ctx, r)
	_, replaced := r.Mechanism.(withMean)
	if err != nil || replaced || child.Values != nil || r.options.Family == mechanism.Linear {
		return r, errors, err
	}
	// A fit that an earlier pass or the user chose stays, unless it has gone wild.
	sound := s.plausible(r, parents, errors)
	if sound && (r.options.Like != nil || r.options.Family != mechanism.Smooth) {
		return r, errors, nil
	}
	mean, err := mechanism.FitMean(ctx, r.child, r.parents, mechanism.Options{Weights: r.options.Weights})
	if err != nil {
		return nil, nil, err
	}
	plain := *r
	plain.Mechanism = withMean{r.Mechanism, mean}
	plainErrors, err := s.heldOut(ctx, &plain)
	if err != nil {
		return nil, nil, err
	}
	if sound && s.squares(errors) <= leastSquaresEdge*s.squares(plainErrors) {
		return r, errors, nil
	}
	s.remember(&plain)
	return &plain, plainErrors, nil
}

func (s *study) squares(errors []float64) float64 {
	return floats.Dot(s.weights, floats.MulTo(make([]float64, len(errors)), errors, errors))
}

// plausible reports whether every mean that will be asked of a regression lies near the data.
func (s *study) plausible(r *regression, parents []mechanism.Column, heldOut []float64) bool {
	seen := scm.Summary{Observed: len(r.rows), Min: floats.Min(r.child.Data), Max: floats.Max(r.child.Data)}
	if !(floats.Norm(heldOut, math.Inf(1)) <= 2*(seen.Max-seen.Min)) {
		return false
	}
	values := valuesOf(parents)
	near := func() bool {
		means := expected(r.Mechanism, values, len(s.rows))
		return !floats.HasNaN(means) && !slices.ContainsFunc(means, seen.Far)
	}
	if len(parents) == 0 || parents[0].Name != s.Treatment {
		return near()
	}
	for _, t := range []float64{s.from, s.to} {
		values[0] = constant(t, len(s.rows))
		if !near() {
			return false
		}
	}
	return true
}

// withMean is a mechanism whose mean comes from another.
type withMean struct {
	mechanism.Mechanism
	mean mechanism.Mechanism
}

func (m withMean) Given(parents [][]float64, rows int) mechanism.Conditional {
	return withMeanRows{m.Mechanism.Given(parents, rows), m.mean.Given(parents, rows)}
}

func (m withMean) Redraw(rng *rand.Rand) mechanism.Mechanism {
	return withMean{m.Mechanism.Redraw(rng), m.mean.Redraw(rng)}
}

type withMeanRows struct {
	mechanism.Conditional
	mean mechanism.Conditional
}

func (c withMeanRows) Mean(out []float64) { c.mean.Mean(out) }

// fit is [mechanism.Fit] on the regression's columns, which also knows a [withMean].
// With meanOnly, the rest of that one is left as it was.
func (r *regression) fit(ctx context.Context, options mechanism.Options, meanOnly bool) (_ mechanism.Mechanism, err error) {
	m, ok := options.Like.(withMean)
	if !ok {
		return mechanism.Fit(ctx, r.child, r.parents, options)
	}
	options.Like = m.mean
	m.mean, err = mechanism.FitMean(ctx, r.child, r.parents, options)
	if err == nil && !meanOnly {
		options.Like = m.Mechanism
		m.Mechanism, err = mechanism.Fit(ctx, r.child, r.parents, options)
	}
	return m, err
}

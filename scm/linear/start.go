package linear

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/array"
	"github.com/causalflow/causalflow/internal/lavaan"
)

// guess returns rough equations. Each latent variable is stood in for by the
// first principal component of its indicators, and each variable is regressed
// on its causes. The guess follows any change of the data's units or signs.
func (p problem) guess() (system, moments) {
	m := len(p.names)
	all := moments{append(slices.Clone(p.saturated.mean), make([]float64, m-p.observed)...), newMatrix(m, m)}
	for v := range p.observed {
		copy(all.cov.row(v), p.saturated.cov.row(v))
	}
	s := p.system(p.values(make([]float64, len(p.first))))
	placed := make([]bool, m)
	for f := p.observed; f < m; f++ {
		p.standIn(f, all.cov, s, placed)
	}
	causes := make([][]int, m)
	for _, c := range p.free {
		if c.isPath() {
			causes[c.row] = append(causes[c.row], c.col)
		}
	}
	for v := range m {
		explained := all.cov.apply(s.paths.row(v))
		left := floats.SubTo(explained, all.cov.row(v), explained)
		if slopes, ok := all.cov.among(causes[v]).solvePositive(array.Pick(left, causes[v])); ok {
			for k, cause := range causes[v] {
				s.paths.row(v)[cause] = slopes[k]
			}
		}
	}
	residuals := s.residuals()
	s.intercepts, s.noise = residuals.apply(all.mean), residuals.around(all.cov)
	return s, all
}

// standIn fills in a latent variable's covariances, after those of its indicators.
func (p problem) standIn(f int, cov matrix, known system, placed []bool) {
	const unreliability = 0.2 // keeps a stand-in from being a function of the data
	if f < p.observed || placed[f] {
		return
	}
	placed[f] = true
	cov.row(f)[f] = 1 // in case it indicates its own indicators
	var indicators []int
	for _, name := range p.roles[p.names[f]].indicators {
		indicators = append(indicators, p.index[name])
		p.standIn(p.index[name], cov, known, placed)
	}
	weights := make([]float64, cov.Rows)
	for k, weight := range principalComponent(cov.among(indicators)) {
		weights[indicators[k]] = weight
	}
	with := cov.apply(weights)
	with[f] = floats.Dot(with, weights) * (1 + unreliability)

	scale := 1 / math.Sqrt(with[f])
	if marker := slices.IndexFunc(indicators, func(v int) bool { return known.paths.at(v, f) != 0 }); marker >= 0 {
		v := indicators[marker]
		correlation := max(0.2, math.Abs(with[v])*scale/math.Sqrt(cov.at(v, v)))
		scale *= math.Copysign(correlation*math.Sqrt(cov.at(v, v)), with[v]) / known.paths.at(v, f)
	} else if variance := known.noise.at(f, f); variance > 0 {
		scale *= math.Sqrt(variance)
	}
	with[f] *= scale
	for v, c := range with {
		cov.setPair(f, v, c*scale)
	}
}

// principalComponent returns the weights of the standardised variables' first
// component, by power iteration from the first variable, which sets its sign.
func principalComponent(cov matrix) []float64 {
	weights := make([]float64, cov.Rows)
	weights[0] = 1
	for range 30 {
		weights = cov.apply(weights)
		for v := range weights {
			weights[v] /= cov.at(v, v)
		}
		floats.Scale(1/floats.Norm(weights, 2), weights)
	}
	return weights
}

// start returns a climb from near the guess, with each value moved by a random
// share up to the jitter. It shrinks the covariances until the model is possible.
func (p problem) start(ctx context.Context, jitter float64, rng *rand.Rand) (*climb, error) {
	s, all := p.guess()
	err := errImpossible
	for attempt := 0; attempt < 8 && errors.Is(err, errImpossible); attempt++ {
		parameters, counts := make([]float64, len(p.first)), make([]float64, len(p.first))
		for i := range p.free {
			c := &p.free[i]
			value, size := c.guess(s, all, math.Ldexp(1, attempt))
			parameters[c.parameter] += value + jitter*size*(2*rng.Float64()-1)
			counts[c.parameter]++
		}
		floats.Div(parameters, counts)
		var c *climb
		if c, err = p.climbFrom(ctx, parameters); err == nil {
			return c, nil
		}
	}
	if errors.Is(err, errImpossible) {
		return nil, errors.New("the model's fixed values and constraints leave it no valid covariance matrix; " +
			"look for a variance fixed at zero or below, or a covariance fixed too high")
	}
	return nil, err
}

// guess returns a cell's starting value, and the size of a large change in it.
func (c *cell) guess(s system, all moments, caution float64) (value, size float64) {
	switch {
	case c.isPath():
		value, size = s.paths.at(c.row, c.col), math.Sqrt(all.cov.at(c.row, c.row)/all.cov.at(c.col, c.col))
	case c.isVariance():
		value = caution * s.noise.at(c.row, c.row)
		size = value / 2
	case c.Op == lavaan.Covariance:
		value = s.noise.at(c.row, c.col) / caution
		size = math.Sqrt(s.noise.at(c.row, c.row)*s.noise.at(c.col, c.col)) / (2 * caution)
	default:
		value, size = s.intercepts[c.row], math.Sqrt(all.cov.at(c.row, c.row))
	}
	if c.Start != nil {
		value = *c.Start
	}
	return value, size
}

func (p problem) climbFrom(ctx context.Context, parameters []float64) (*climb, error) {
	x, err := p.at(ctx, parameters)
	if err != nil {
		return nil, err
	}
	information, err := x.expectedInformation(ctx)
	if err != nil {
		return nil, err
	}
	unit := units(information, nil)
	parameters, ok := p.restore(parameters, unit)
	if !ok {
		return nil, p.constraintError()
	}
	x, err = p.at(ctx, parameters)
	return &climb{point: x, unit: unit}, err
}

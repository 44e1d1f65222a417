package smooth

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/logspline"
	"github.com/causalflow/causalflow/internal/simd"
)

// Controls are the last inputs of a regression, which stand in for the part of
// the noise that goes with the others.
type Controls struct {
	Count int
	// Estimated says that the controls are residuals of the other inputs, so
	// that the error of that earlier fit passes into this one.
	Estimated bool
	// Set marks the rows of an experiment, whose controls are all zero. It may be nil.
	Set []bool
	// Probes has, for some inputs, a column that moves them and is independent of
	// the noise. Such an input may scale the noise only if its probe shows that it does.
	Probes map[int][]float64
}

// FitControlled is [Fit] for noise that is not independent of the inputs. It
// fits with the controls, and then hands their terms back to the noise, so the
// model that it returns takes the other inputs only. Every shape has zero mean,
// so to drop a term is to average over its control.
func FitControlled(ctx context.Context, y []float64, inputs []*Input, controls Controls, opts Options) (*Model, error) {
	opts.Index = false // A curve of a sum cannot be averaged term by term.
	joint, err := Fit(ctx, y, inputs, opts)
	if err != nil {
		return nil, err
	}
	s, causes := newSample(y, inputs, opts.Weights), len(inputs)-controls.Count
	location := joint.Model.Location
	m := &Model{Response: joint.Model.Response, Location: location.first(causes), Rows: s.total}

	noise := make([]float64, len(y))
	m.Apply(noise, nil, y)
	left := slices.Clone(noise)
	simd.Sub(noise, noise, s.evaluate(m.Location))
	simd.Sub(left, left, s.evaluate(location))
	// An experiment's rows have the whole noise, whether or not the fit has noticed.
	if controls.Estimated || controls.Set != nil && joint.Model.LogScale.Constant() {
		m.widen(math.Sqrt(s.meanSquare(noise) / s.meanSquare(left)))
	}

	// However the causes scale it, the noise is large where the controls say so.
	expected := s.evaluate(location.without(func(input int) bool { return input < causes }))
	simd.ScaleShift(expected, expected, 1, -stat.Mean(expected, s.weights))
	simd.Mul(expected, expected, expected)
	simd.ScaleShift(expected, expected, 1, s.meanSquare(left))
	if m.LogScale, err = s.fitSpread(ctx, noise, expected, controls, opts); err != nil {
		return nil, err
	}
	if controls.Set != nil {
		simd.Add(noise, noise, s.evaluate(m.Location))
		m.pool(s, floats.SubTo(left, noise, s.evaluate(m.Location)), controls.Set)
		simd.Sub(noise, noise, s.evaluate(m.Location))
	}
	return m, m.fitNoise(s, noise, opts.Scale)
}

// without returns the terms that use none of the barred inputs.
func (p *Predictor) without(barred func(input int) bool) *Predictor {
	return &Predictor{Axes: p.Axes, Terms: slices.DeleteFunc(slices.Clone(p.Terms), func(t term) bool {
		return slices.ContainsFunc(t.Factors, func(f factor) bool { return barred(f.Input) })
	})}
}

// first returns the predictor of the first few inputs, averaged over the rest.
func (p *Predictor) first(count int) *Predictor {
	kept := p.without(func(input int) bool { return input >= count })
	kept.Axes = kept.Axes[:count]
	return kept
}

func (s sample) evaluate(p *Predictor) []float64 {
	columns := make([][]float64, len(p.Axes))
	for j := range columns {
		columns[j] = s.inputs[j].data
	}
	out := make([]float64, len(s.y))
	p.Eval(out, columns)
	return out
}

func (s sample) meanSquare(x []float64) float64 {
	squares := make([]float64, len(x))
	simd.Mul(squares, x, x)
	return max(simd.Dot(squares, s.weights)/s.total, leastScale*leastScale)
}

// widen multiplies the uncertainty of the location, and of the warp that moves with it.
func (m *Model) widen(factor float64) {
	var spreads [][]float32
	for _, t := range m.Location.Terms {
		spreads = append(spreads, t.Spread...)
	}
	if m.Warp != nil {
		spreads = append(spreads, m.Warp.Spread...)
	}
	for _, spread := range spreads {
		simd.ScaleShift(spread, spread, float32(factor), 0)
	}
}

// fitSpread learns how the causes scale the noise. The controls' terms stay in
// throughout, so that a cause gets no credit for what selection does.
func (s sample) fitSpread(ctx context.Context, noise, expected []float64, controls Controls, opts Options) (*Predictor, error) {
	causes := len(s.inputs) - controls.Count
	ratios := make([]float64, len(noise))
	simd.Mul(ratios, noise, noise)
	simd.Div(ratios, ratios, expected)
	// Squares vary more than a normal noise's do when its tails are heavy.
	mean, variance := stat.PopMeanVariance(ratios, s.weights)
	dispersion := max(variance/(mean*mean), 2)

	inputs := slices.Clone(s.inputs)
	for j, in := range inputs {
		inputs[j] = in.As(Unshrunk | Straight | Alone)
		if j < causes {
			inputs[j] = in.As(in.role&Straight | Optional)
		}
		if probe := controls.Probes[j]; probe != nil && !s.spreads(probe, noise) {
			inputs[j].distinct = 1
		}
	}
	r := newRegression(inputs, len(noise), Terms{Sparse: opts.Scale, Curves: opts.Scale})
	r.addLinearTerms()
	_, err := r.Fit(ctx, func(eta, score, curvature []float64) (value float64) {
		exponentiate(score, eta, -2)
		for i, ratio := range ratios {
			weight, size := s.weights[i]/dispersion, ratio*score[i]
			value -= weight * (size + 2*eta[i])
			score[i], curvature[i] = 2*weight*(size-1), 4*weight
		}
		return value
	})
	if err != nil {
		return nil, err
	}
	return r.Predictor().first(causes), nil
}

// spreads reports whether the noise's size goes with a column of mean zero.
func (s sample) spreads(probe, noise []float64) bool {
	const standardErrors = 3
	parts := floats.MulTo(make([]float64, len(noise)), noise, noise)
	floats.AddConst(-s.meanSquare(noise), parts)
	floats.Mul(parts, probe)
	return math.Abs(floats.Sum(parts)) > standardErrors*floats.Norm(parts, 2)
}

// standardised returns x over the model's scale.
func (m *Model) standardised(s sample, x []float64) []float64 {
	over := s.evaluate(m.LogScale)
	exponentiate(over, over, -1)
	return floats.MulTo(over, over, x)
}

// fitNoise gives the scale the noise's overall size, and learns its density if asked.
func (m *Model) fitNoise(s sample, noise []float64, learned bool) error {
	noise = m.standardised(s, noise)
	size := math.Sqrt(s.meanSquare(noise))
	simd.ScaleShift(noise, noise, 1/size, 0)
	m.LogScale = &Predictor{Axes: m.LogScale.Axes, Terms: m.LogScale.Terms}
	m.LogScale.Terms[0].Coefficients[0] += math.Log(size)
	m.Noise = logspline.Normal(0, 1)
	if !learned {
		return nil
	}
	estimate, err := logspline.Fit(noise, s.weights)
	m.Noise = estimate.Density
	return err
}

package smooth

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/causalflow/causalflow/internal/logspline"
	"github.com/causalflow/causalflow/internal/simd"
)

// leastScale stops an exact relation from having an unbounded likelihood.
const leastScale = 1e-7

// A fitter fits one model by updating its location, scale and noise in turn.
type fitter struct {
	sample
	response Response
	// target is the response before any warp that is being learned, and
	// logSlope is the weighted sum of the logarithms of its derivatives.
	target   []float64
	logSlope float64

	location, scale *Regression
	noise           Noise // the kind that is being fitted for now
	converged       bool
	loss            *loss
	tails           int // the index of the Student loss
	evidence        float64

	e, over, slope, bend, leverage []float64 // over is one over the scale
}

var errConstant = errors.New("it has the same value in every row")

func newFitter(s sample, shape form, opts Options) (*fitter, error) {
	link := shape.link
	u := make([]float64, len(s.y))
	link.apply(u, nil, s.y)
	centre, unit := stat.PopMeanStdDev(u, s.weights)
	if !(unit > 1e-15*math.Abs(centre)) || math.IsInf(unit, 0) {
		return nil, errConstant
	}
	terms := Terms{Curves: opts.Curves, Interactions: opts.Interactions, Logs: (link.String() == "identity") == shape.index}
	f := &fitter{response: Response{Link: link, Centre: centre, Unit: unit}, location: NewRegression(s.inputs, len(u), terms)}
	if shape.index {
		f.location.terms.Interactions = false // until the terms have become the index
	}
	terms.Sparse = true
	if !opts.Scale {
		terms = Terms{}
	}
	f.scale = newRegression(s.inputs, len(u), terms)
	f.location.impartial, f.scale.impartial = opts.Impartial, opts.Impartial
	f.bind(s)
	if shape.warped {
		f.learnWarp()
	}
	return f, nil
}

// bind moves the fitter, but not its regressions, to the rows of s.
func (f *fitter) bind(s sample) {
	f.sample = s
	all := newMatrix(6, len(s.y))
	f.target, f.e, f.over, f.slope, f.bend, f.leverage = all.Row(0), all.Row(1), all.Row(2), all.Row(3), all.Row(4), all.Row(5)
	f.response.Apply(f.target, f.slope, s.y)
	f.logSlope = simd.Dot(f.slope, s.weights)
}

// move takes the whole fit to the rows of s.
func (f *fitter) move(s sample) {
	f.bind(s)
	f.location.warp.bind(f.target, s.weights)
	f.scale.bind(s.inputs, len(s.y))
	f.joinScale()
	f.location.bind(s.inputs, len(s.y))
}

func (f *fitter) learnWarp() {
	f.location.warp = newWarpFit(f.target, f.weights)
	f.location.evaluate()
}

// standardise brings the residuals up to date with the regressions.
func (f *fitter) standardise() {
	exponentiate(f.over, f.scale.eta, -1)
	simd.Sub(f.e, f.target, f.location.eta)
	simd.Mul(f.e, f.e, f.over)
	if joint := f.location.scale; joint != nil {
		simd.ScaleShift(f.e, f.e, 1, -joint.drift.Coefficients[0])
	}
}

func (f *fitter) logLikelihood() float64 {
	f.standardise()
	return f.loss.sum(f.e, f.weights, f.slope, f.bend) - simd.Dot(f.weights, f.scale.eta)
}

// ofLocation is the [Likelihood] of the location. Its curvature lies between
// the expected, which is stable, and the observed, which sees an edge coming.
func (f *fitter) ofLocation(_, score, curvature []float64) float64 {
	value := f.logLikelihood()
	expected := f.loss.information().location
	for i, over := range f.over {
		score[i] = -f.weights[i] * over * f.slope[i]
		curvature[i] = f.weights[i] * over * over * (expected + max(-f.bend[i], 0)) / 2
	}
	return value
}

// ofScale stands in for the [Likelihood] of the log-scale when its terms are
// revised. It leaves out whatever a change of location could explain too, and
// the leverages make up for residuals that the location has fitted away.
func (f *fitter) ofScale(_, score, curvature []float64) float64 {
	value, expected := f.logLikelihood(), f.loss.information()
	pivot := expected.cross / expected.location
	for i, e := range f.e {
		score[i] = f.weights[i]*((pivot-e)*f.slope[i]-1+f.location.scale.squeeze(i)) + f.leverage[i]
		curvature[i] = f.weights[i] * (expected.scale - pivot*expected.cross)
	}
	return value
}

// joinScale lets the location's steps move the scale, if that has any terms.
func (f *fitter) joinScale() {
	f.location.scale = nil
	if len(f.scale.blocks) > 1 {
		f.location.scale = newScaleFit(f)
	}
}

func (f *fitter) measureLeverage() {
	f.location.leverages(f.leverage)
	for i, weight := range f.weights {
		f.leverage[i] = min(f.leverage[i], 0.8*weight)
	}
}

// spare is the number of rows that the location has not used up.
func (f *fitter) spare() float64 { return max(f.total-f.location.Freedom(), 0.1*f.total) }

// rescale sets the overall scale to the one that suits the loss, and returns the change.
func (f *fitter) rescale() float64 {
	f.logLikelihood()
	simd.Mul(f.slope, f.slope, f.e)
	change := math.Log(max(-simd.Dot(f.slope, f.weights), 1e-300)/f.spare()) / 2
	if f.loss != nil {
		change *= 2 / f.loss.expected.scale
	}
	change = max(change, math.Log(leastScale)-f.scale.blocks[0].Coefficients[0])
	f.scale.Shift(change)
	return change
}

// chooseTails moves to a neighbouring Student loss if it fits better.
func (f *fitter) chooseTails() {
	losses, current, most := studentLosses(), f.tails, math.Inf(-1)
	f.standardise()
	for k := max(current-1, 0); k < min(current+2, len(losses)); k++ {
		value := losses[k].sum(f.e, f.weights, f.slope, f.bend)
		if k == 0 {
			value += 2 // the prior favours a Gaussian
		}
		if value > most {
			f.tails, most = k, value
		}
	}
	f.loss = losses[f.tails]
}

// density learns the density of the residuals, allowing for what the location
// has fitted away. Its evidence is that of the residuals as they are.
func (f *fitter) density() logspline.Estimate {
	f.standardise()
	inflation := math.Sqrt(f.total / f.spare())
	simd.ScaleShift(f.slope, f.e, inflation, 0)
	if estimate, err := logspline.Fit(f.slope, f.weights); err == nil && f.scale.blocks[0].Coefficients[0] > math.Log(2*leastScale) {
		estimate.Evidence += f.total * math.Log(inflation)
		return estimate
	}
	// An exact relation leaves residuals that are only rounding.
	return f.gaussian()
}

func (f *fitter) gaussian() logspline.Estimate {
	return logspline.Estimate{Density: logspline.Normal(0, 1), Evidence: (*loss)(nil).sum(f.e, f.weights, f.slope, f.bend)}
}

// sweep updates each part once, and returns the change in the evidence.
func (f *fitter) sweep() float64 {
	f.location.Step(f.ofLocation)
	if joint := f.location.scale; joint != nil {
		joint.drift.Coefficients[0] = 0
	}
	switch f.noise {
	case Gaussian:
		f.rescale()
	case Robust:
		for range 6 {
			before := f.tails
			f.chooseTails()
			if math.Abs(f.rescale()) < 0.02 && f.tails == before {
				break
			}
		}
	case Learned:
		f.loss = learnedLoss(f.density().Density, f.total)
		if f.loss == nil {
			f.rescale()
		}
	}
	previous := f.evidence
	f.evidence = f.logLikelihood() + f.location.warp.logSlopes() + f.location.Occam() + f.scaleOccam()
	return f.evidence - previous
}

// scaleOccam gives back about what a constant scale pays, which is the same in every model.
func (f *fitter) scaleOccam() float64 {
	if len(f.scale.blocks) == 1 {
		return 0
	}
	return math.Log(f.loss.information().scale*f.total/vague) / 2
}

// settle sweeps until the evidence changes by less than the tolerance.
func (f *fitter) settle(ctx context.Context, tolerance float64, sweeps int) error {
	for range sweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		change := f.sweep()
		f.converged = math.Abs(change) < tolerance || f.noise == Learned && change < 0 && change > -2
		if f.converged {
			break
		}
	}
	return nil
}

// residualDensity returns the density of the residuals under a kind of noise.
func (f *fitter) residualDensity(noise Noise) logspline.Estimate {
	if noise == Gaussian {
		f.standardise()
		return f.gaussian()
	}
	return f.density()
}

// estimateEvidence returns the evidence in the response's own units.
func (f *fitter) estimateEvidence(noise Noise) float64 {
	return f.residualDensity(noise).Evidence + f.evidenceBesidesNoise()
}

func (f *fitter) evidenceBesidesNoise() float64 {
	return f.logSlope + f.location.warp.logSlopes() - simd.Dot(f.weights, f.scale.eta) + f.location.Occam() + f.scaleOccam()
}

// estimate freezes the fit.
func (f *fitter) estimate(noise Noise) Estimate {
	density := f.residualDensity(noise)
	evidence := density.Evidence + f.evidenceBesidesNoise()
	f.location.doubt(f.ofLocation)
	m := &Model{Response: f.response, Location: f.location.Predictor(), Noise: density.Density, Rows: f.total}
	if w := f.location.warp; w != nil {
		m.Warp = w.freeze(f.location)
	}
	const slack = 0.5
	m.ScaleLimits = &[2]float64{floats.Min(f.scale.eta) - slack, floats.Max(f.scale.eta) + slack}
	host := f.location
	if host.scale == nil {
		host = f.scale
		host.inspect(f.ofScale)
	}
	m.LogScale = f.scale.predictorIn(host)
	return Estimate{Model: m, Evidence: evidence, Residuals: f.e}
}

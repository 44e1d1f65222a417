package smooth

import (
	"context"
	"math"

	"github.com/causalflow/causalflow/internal/normal"
	"github.com/causalflow/causalflow/internal/odds"
	"github.com/causalflow/causalflow/internal/simd"
)

// A ladderFit is the contender for a [Ladder].
type ladderFit struct {
	guarded
	probit bool
	cuts   *cutsFit
	scale  *Regression // nil if the scale must be one
	// doubts are the weights of the guard on the bottom and on the top rung.
	doubts [2]float64
}

func newLadderFit(s sample, top int, knots []float64, probit bool, opts Options) *ladderFit {
	f := &ladderFit{probit: probit, cuts: newCutsFit(s, top, knots)}
	usual := max(s.share(0), s.share(math.Round(simd.Dot(s.y, s.weights)/s.total)))
	f.start(s, NewRegression(s.inputs, len(s.y), termsFor((1-usual)*s.total, opts)))
	spread := 1.7
	if probit {
		spread = 1
	}
	start := f.cuts.standardise(s, spread)
	if zeros := s.share(0) * s.total; top == 1 || zeros > s.total/2 {
		start = f.cuts.at(0) - spread*normal.Quantile((zeros+0.5)/(s.total+1))
	}
	f.location.Shift(start)
	if opts.Scale && top != 1 && len(s.inputs) > 0 {
		f.scale = newRegression(s.inputs, len(s.y), Terms{Sparse: true})
	}
	return f
}

func (f *ladderFit) start(s sample, location *Regression) {
	f.guarded, location.cuts = newGuarded(s, location), f.cuts
	f.doubts = [2]float64{f.against(s.share(0)), f.against(s.share(float64(f.cuts.top)))}
}

// Refit implements [Whole].
func (l *Ladder) Refit(ctx context.Context, y []float64, columns [][]float64, weights []float64) (Whole, float64, error) {
	location, s := l.Location.refitTo(y, columns, weights)
	if l.Top == 1 && !l.Probit {
		return finish(ctx, resumeLogistic(s, location), s)
	}
	f := &ladderFit{probit: l.Probit, cuts: l.Cuts.refit(s, l.Top)}
	f.start(s, location)
	if l.LogScale != nil {
		f.scale = l.LogScale.Refit(columns, len(s.y))
	}
	return finish(ctx, f, s)
}

// refitTo is [Predictor.Refit] for whole numbers, and returns their sample too.
func (p *Predictor) refitTo(y []float64, columns [][]float64, weights []float64) (*Regression, sample) {
	s := newSample(y, nil, weights)
	if len(columns) == 0 {
		s = s.tallied()
	}
	r := p.Refit(columns, len(s.y))
	s.inputs = r.inputs
	return r, s
}

func (f *ladderFit) move(s sample) {
	f.cuts.bind(s)
	f.guarded.move(s)
	if f.scale != nil {
		f.scale.bind(s.inputs, len(s.y))
	}
}

func (f *ladderFit) varies() bool { return f.scale != nil && len(f.scale.blocks) > 1 }

// The prior is against normal noise, the more so if its size varies: it finds an
// odd row all but impossible, as logistic noise does not.
const probitCost, varyingProbitCost = 1, 5

func (f *ladderFit) sweep() float64 {
	occam := 0.0
	if f.varies() {
		f.scale.Step(f.ofScale)
		// The scale's constant only stands in for the size of the gaps, which has paid already.
		occam = f.scale.Occam() + math.Log(1+simd.Sum(f.scale.curvature)/vague)/2
	}
	if f.probit && f.varies() {
		occam -= varyingProbitCost
	} else if f.probit {
		occam -= probitCost
	}
	return f.step(f.ofLocation) + f.cuts.lumped + occam
}

func (f *ladderFit) revise() (bool, float64) {
	changed, promise := f.reviseLocation(f.ofLocation)
	// A curve that is still missing would pass for a change of scale.
	if f.scale == nil || promise > 0.01*f.total {
		return changed, promise + 0.01*f.total
	}
	// Far from the optimum a curve can outbid the true line, so lines go first.
	f.scale.terms.Curves = f.varies() && f.location.terms.Curves
	if f.scale.Revise(f.ofScale) {
		return true, promise + f.scale.promise
	}
	return changed, promise
}

func (f *ladderFit) freeze() Whole {
	l := &Ladder{Probit: f.probit, Top: f.cuts.top, Cuts: f.cuts.freeze(f.location), Location: f.location.Predictor()}
	if f.varies() {
		l.LogScale = f.scale.Predictor()
		l.LogScale.Terms[0].Spread = nil // the cuts carry it
	}
	return l
}

// A footing is what the likelihood of one row does at its rung's two cuts.
type footing struct {
	*rung
	over      float64 // one over the scale
	low, span float64 // the lower cut and the width, in units of the noise
	// These are the derivatives of the log-likelihood when both cuts rise and when
	// the upper one does, and minus their second derivatives.
	byBoth, byUpper, bothBoth, bothUpper, upperUpper float64
}

func (f *ladderFit) ofLocation(_, score, curvature []float64) float64 {
	for d := range f.cuts.rungs {
		r := &f.cuts.rungs[d]
		r.byLow, r.byWidth, r.ownCurvature, r.ownScore = 0, 0, 0, 0
	}
	return f.eachFooting(func(i int, at *footing) {
		coupling := at.bothUpper / at.bothBoth
		score[i], curvature[i], f.cuts.coupling[i] = -at.byBoth*at.over, at.bothBoth*at.over*at.over, coupling
		at.byLow += at.byBoth * at.over
		at.byWidth += at.byUpper * at.over
		at.ownScore += (at.byUpper - at.byBoth*coupling) * at.over
		at.ownCurvature += (at.upperUpper - at.bothUpper*coupling) * at.over * at.over
	})
}

func (f *ladderFit) ofScale(_, score, curvature []float64) float64 {
	return f.eachFooting(func(i int, at *footing) {
		score[i] = -at.low*at.byBoth - at.span*at.byUpper
		curvature[i] = max(at.low*(at.low*at.bothBoth+2*at.span*at.bothUpper)+at.span*at.span*at.upperUpper, 0)
	})
}

// eachFooting visits every row, and returns the log-likelihood.
func (f *ladderFit) eachFooting(visit func(i int, at *footing)) (value float64) {
	buffer, release := borrow(ledgeRows, tileRows)
	defer release()
	f.imagined = 0
	var at footing
	for from := 0; from < len(f.y); from += tileRows {
		to := min(from+tileRows, len(f.y))
		l := f.ledge(view(buffer, 0, ledgeRows, to-from), from, to)
		value += simd.Dot(l.logMass, f.weights[from:to])
		for n, d := range f.cuts.rungOf[from:to] {
			r, weight := &f.cuts.rungs[d], f.weights[from+n]
			lower, upper := l.lower[n], l.upper[n]
			both := upper - lower
			at.rung, at.over, at.low, at.span = r, l.over[n], l.low[n], r.width*l.over[n]
			at.byBoth, at.byUpper = weight*both, weight*upper
			at.bothBoth = weight * (both*both + upper*l.highFall[n] - lower*l.lowFall[n])
			at.bothUpper, at.upperUpper = weight*upper*(both+l.highFall[n]), weight*upper*(upper+l.highFall[n])
			if !f.probit && !r.bottom && !r.top { // Logistic tails are straight, and would send a Newton step far off.
				at.bothBoth = max(at.bothBoth, weight*both*both/(3+math.Abs(at.low)))
			}
			if r.bottom || r.top {
				guard, doubt := f.guard[from+n]*f.doubts[1], l.doubt[n]
				pull := guard * doubt
				if r.bottom {
					guard = f.guard[from+n] * f.doubts[0]
					at.low, pull = l.high[n], -guard*doubt
				}
				f.imagined -= guard * l.cost[n]
				at.byBoth, at.bothBoth = at.byBoth+pull, at.bothBoth+guard*guardCurvature(doubt, l.cost[n])
			}
			if !(at.bothBoth > 1e-9*weight) {
				at.bothBoth = 1e-9*weight + 1e-100
			}
			visit(from+n, &at)
		}
	}
	return value + f.imagined
}

// A ledge has, for a tile of rows, what vector arithmetic can tell of their rungs.
type ledge struct {
	over, low, high []float64 // the cuts are in units of the noise
	// lower and upper are the noise's density at each cut over the rung's
	// probability, and the falls are minus the slopes of its logarithm there.
	lower, upper, lowFall, highFall []float64
	logMass                         []float64
	// For a row at either end, doubt is the logistic probability that it stays
	// there, and cost is minus the logarithm of the opposite.
	doubt, cost []float64
}

const ledgeRows = 14

func (f *ladderFit) ledge(m matrix, from, to int) ledge {
	l := ledge{m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4), m.Row(5), m.Row(6), m.Row(7), m.Row(8), m.Row(9)}
	simd.Fill(l.over, 1)
	if f.varies() {
		simd.Clamp(l.over, f.scale.eta[from:to], -ladderScaleLimit, ladderScaleLimit)
		exponentiate(l.over, l.over, -1)
	}
	for n, d := range f.cuts.rungOf[from:to] {
		r := &f.cuts.rungs[d]
		low := (r.low - f.location.eta[from+n]) * l.over[n]
		l.low[n], l.high[n], l.doubt[n] = low, low+r.width*l.over[n], -low
		// An open end lies far enough out to hold nothing, yet within the normal's table.
		if r.bottom {
			l.low[n], l.doubt[n] = min(low, 0)-30, low
		} else if r.top {
			l.high[n] = max(low, 0) + 30
		}
	}
	simd.Softplus(l.cost, l.doubt)
	simd.Sigmoid(l.doubt, l.doubt)
	low, high, share, scratch := m.Row(10), m.Row(11), m.Row(12), m.Row(13)
	f.noise(low, l.lower, l.lowFall, l.low)
	f.noise(high, l.upper, l.highFall, l.high)

	// With a and b the log-odds, the probability is σ(b)·σ(-a)·share.
	simd.Sub(share, high, low)
	odds.Complement(share, share, scratch)
	simd.Log(l.logMass, share)
	simd.Div(l.lower, l.lower, share)
	simd.Div(l.upper, l.upper, share)
	for side, density := range [][]float64{l.upper, l.lower} {
		simd.Softplus(scratch, low)
		simd.Softplus(share, high)
		simd.Sub(l.logMass, l.logMass, scratch)
		simd.Sub(scratch, scratch, share)
		simd.Exp(scratch, scratch)
		simd.Mul(density, density, scratch)
		if side == 0 { // The lower cut is the upper one of the mirror image.
			simd.ScaleShift(low, low, -1, 0)
			simd.ScaleShift(high, high, -1, 0)
			low, high = high, low
		}
	}
	return l
}

// noise sets the log-odds at each u, their slope, and the fall of the log-density.
func (f *ladderFit) noise(logOdds, slope, fall, u []float64) {
	if f.probit {
		odds.FromNormal(logOdds, slope, u)
		copy(fall, u)
		return
	}
	copy(logOdds, u)
	simd.Fill(slope, 1)
	simd.ScaleShift(fall, u, 0.5, 0)
	simd.Tanh(fall, fall)
}

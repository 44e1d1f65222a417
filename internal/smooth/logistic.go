package smooth

import (
	"math"

	"github.com/causalflow/causalflow/internal/simd"
)

// A logisticFit is the contender for zeros and ones under the logit link. It is
// the simplest [Ladder], and the part from which a [Softmax] is built.
type logisticFit struct {
	guarded
	// offset, if set, is taken from the predictor to give the log-odds.
	offset []float64
	// doubts are the weights of the guard on the zeros and on the ones.
	doubts [2]float64
	// caution multiplies the curvature.
	caution float64
}

func newLogisticFit(s sample, opts Options) *logisticFit {
	ones := s.share(1) * s.total
	return startLogistic(s, termsFor(min(ones, s.total-ones), opts))
}

func startLogistic(s sample, terms Terms) *logisticFit {
	r, ones := NewRegression(s.inputs, len(s.y), terms), s.share(1)*s.total
	r.Shift(math.Log((ones + 0.5) / (s.total - ones + 0.5)))
	return resumeLogistic(s, r)
}

func resumeLogistic(s sample, r *Regression) *logisticFit {
	f, ones := &logisticFit{guarded: newGuarded(s, r), caution: 1}, s.share(1)
	f.doubts = [2]float64{f.against(1 - ones), f.against(ones)}
	return f
}

func (f *logisticFit) likelihood(eta, score, curvature []float64) (value float64) {
	// Until the last loop, curvature holds the probability of a one.
	copy(score, eta)
	if f.offset != nil {
		simd.Sub(score, eta, f.offset)
	}
	simd.Sigmoid(curvature, score)
	buffer, release := borrow(1, len(eta))
	defer release()
	costOfZero, imagined := buffer.Data, 0.0
	simd.Softplus(costOfZero, score)
	for i, y := range f.y {
		weight, guard, p := f.weights[i], f.guard[i]*f.doubts[int(y)], curvature[i]
		value += weight * (y*score[i] - costOfZero[i])
		cost := costOfZero[i] - (1-y)*score[i]
		imagined -= guard * cost
		score[i] = weight*(y-p) + guard*(1-y-p)
		curvature[i] = (weight*p*(1-p) + guard*guardCurvature(math.Abs(1-y-p), cost)) * f.caution
	}
	f.imagined = imagined
	return value + imagined
}

func (f *logisticFit) sweep() float64          { return f.step(f.likelihood) }
func (f *logisticFit) revise() (bool, float64) { return f.reviseLocation(f.likelihood) }

func (f *logisticFit) freeze() Whole {
	l := &Ladder{Top: 1, Cuts: cuts{Knots: []float64{0, 1}}, Location: f.location.Predictor()}
	l.Cuts.prepare(l.Top)
	return l
}

package logspline

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/causalflow/causalflow/internal/normal"
)

// gaussianOdds is the prior log-odds of an exact Gaussian against all the splines.
const gaussianOdds = 1.5

// An Estimate is a fitted density with the support that the data give it.
type Estimate struct {
	Density *Density
	// Evidence is the Laplace approximation to the log marginal likelihood. The
	// shape pays for its freedom; the location and the scale are not charged, so
	// a Gaussian's evidence is about its maximum log-likelihood.
	Evidence float64
	// Penalty is what the shape paid: the log-likelihood less the evidence.
	Penalty float64
}

// Fit learns the density of x, in time linear in its length. Weights count
// rows, and nil gives each value a weight of one. Many ties make spikes, so
// spread them first where likelihoods are to be compared.
func Fit(x, weights []float64) (Estimate, error) {
	s, err := newSample(x, weights)
	if err != nil {
		return Estimate{}, err
	}
	gaussian := Estimate{
		Density:  Normal(s.mean, s.sd),
		Evidence: -s.total * (math.Log(s.sd) + normal.LogRoot2Pi + 0.5),
	}
	var best *spline
	warps, evidences := s.warps(), []float64{gaussian.Evidence}
	odds := gaussianOdds + math.Log(float64(len(warps)))
	for _, w := range warps {
		next := fitSpline(s, w)
		evidences = append(evidences, next.evidence-odds)
		if best == nil || next.evidence > best.evidence {
			best = next
		}
	}
	// Averaging lets a hint of a shape count for something, although the
	// density stays Gaussian.
	evidence := floats.LogSumExp(evidences) - math.Log1p(math.Exp(-gaussianOdds))
	if best.evidence-odds > gaussian.Evidence {
		// Values that differ only in their last bits leave no room for knots.
		if density := best.freeze(); density.validate() == nil {
			return Estimate{density, evidence, best.logLikelihood - evidence}, nil
		}
		evidence = gaussian.Evidence
	}
	return Estimate{gaussian.Density, evidence, gaussian.Evidence - evidence}, gaussian.Density.validate()
}

// A sample is the values that have weight, with their summary.
type sample struct {
	x, weights          []float64
	total               float64
	low, high, mean, sd float64
}

func newSample(x, weights []float64) (*sample, error) {
	s := &sample{
		x: make([]float64, 0, len(x)), weights: make([]float64, 0, len(x)),
		low: math.Inf(1), high: math.Inf(-1),
	}
	for i, v := range x {
		w := 1.0
		if weights != nil {
			w = weights[i]
		}
		if w != 0 {
			s.x, s.weights = append(s.x, v), append(s.weights, w)
			s.low, s.high, s.total = min(s.low, v), max(s.high, v), s.total+w
		}
	}
	span := s.high - s.low
	if span <= 0 {
		return nil, errors.New("a density needs at least two different values")
	}
	// Moments in units of the range neither overflow nor cancel.
	var mean, variance float64
	for i, v := range s.x {
		mean += s.weights[i] * (v - s.low) / span
	}
	mean /= s.total
	for i, v := range s.x {
		deviation := (v-s.low)/span - mean
		variance += s.weights[i] * deviation * deviation
	}
	s.mean, s.sd = s.low+span*mean, span*math.Sqrt(variance/s.total)
	if !(s.sd > 0) {
		return nil, errors.New("a density needs finite values and weights")
	}
	return s, nil
}

package posterior

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A swarm is one case's particles, row by row, distributed as prior × likelihood^heat.
type swarm struct {
	owner, dims int
	heat        float64
	logEvidence float64

	points, logLik           []float64
	proposed, proposedLogLik []float64
	odds                     []float64 // of each proposal, likelihood aside; also holds the weights

	shape shape
	step  float64 // from 0, which stays put, to 1, which draws afresh from the shape
}

// newSwarm proposes a sample of the prior.
func newSwarm(owner, size, dims int, rng *rand.Rand) *swarm {
	w := &swarm{
		owner: owner, dims: dims, step: 1,
		points: make([]float64, size*dims), logLik: make([]float64, size),
		proposed: make([]float64, size*dims), proposedLogLik: make([]float64, size),
		odds: make([]float64, size),
	}
	for d := range dims {
		for k, z := range Stratified(1, size, rng) {
			w.proposed[k*dims+d] = z
		}
	}
	return w
}

func (w *swarm) row(points []float64, k int) []float64 { return points[k*w.dims:][:w.dims] }

// score records the proposals' likelihoods, counting NaN as impossible.
func (w *swarm) score(logLik []float64) {
	for k, value := range logLik {
		if math.IsNaN(value) || math.IsInf(value, 1) {
			value = math.Inf(-1)
		}
		w.proposedLogLik[k] = value
	}
}

// temper raises the heat as far as leaves half the particles effective, and
// resamples. It reports false if every particle is impossible.
func (w *swarm) temper(rng *rand.Rand) bool {
	best := floats.Max(w.logLik)
	if math.IsInf(best, -1) {
		return false
	}
	possible := floats.Count(func(value float64) bool { return !math.IsInf(value, -1) }, w.logLik)
	weights, rise, heat := w.odds, 1-w.heat, 1.0
	for {
		for k, value := range w.logLik {
			weights[k] = math.Exp(rise * (value - best))
		}
		total := floats.Sum(weights)
		if total*total >= floats.Dot(weights, weights)*float64(possible)/2 {
			w.logEvidence += rise*best + math.Log(total/float64(len(weights)))
			floats.Scale(1/total, weights)
			break
		}
		rise /= 2
		heat = w.heat + rise
	}
	w.heat = heat
	w.shape.fit(w.points, weights)
	w.resample(weights, rng)
	return true
}

// resample is systematic: each particle gets within one of its expected number of copies.
func (w *swarm) resample(weights []float64, rng *rand.Rand) {
	offset, source, reached := rng.Float64(), 0, weights[0]
	for k := range weights {
		for reached < (float64(k)+offset)/float64(len(weights)) && source < len(weights)-1 {
			source++
			reached += weights[source]
		}
		copy(w.row(w.proposed, k), w.row(w.points, source))
		w.proposedLogLik[k] = w.logLik[source]
	}
	w.points, w.proposed = w.proposed, w.points
	w.logLik, w.proposedLogLik = w.proposedLogLik, w.logLik
}

// propose makes a Crank-Nicolson step, which leaves the fitted normal shape
// invariant, so that a near-normal posterior accepts nearly every one.
func (w *swarm) propose(rng *rand.Rand) {
	keep := math.Sqrt(1 - w.step*w.step)
	for k := range w.odds {
		from, to := w.row(w.points, k), w.row(w.proposed, k)
		copy(to, from)
		w.shape.whiten(to)
		odds := 0.0
		for d, old := range to {
			to[d] = keep*old + w.step*rng.NormFloat64()
			odds += to[d]*to[d] - old*old
		}
		w.shape.colour(to)
		for d := range to {
			odds -= to[d]*to[d] - from[d]*from[d]
		}
		w.odds[k] = odds / 2
	}
}

// accept is the Metropolis-Hastings test. It shortens the step if few pass.
func (w *swarm) accept(rng *rand.Rand) {
	accepted := 0
	for k, odds := range w.odds {
		if odds+w.heat*(w.proposedLogLik[k]-w.logLik[k]) > -rng.ExpFloat64() {
			copy(w.row(w.points, k), w.row(w.proposed, k))
			w.logLik[k] = w.proposedLogLik[k]
			accepted++
		}
	}
	if 4*accepted < len(w.odds) {
		w.step /= 2
	} else {
		w.step = min(1, 1.5*w.step)
	}
}
